// Reading from channels and writing to them. Any other descriptor goes straight to the system.
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "sim/runtime/io/channels.h"
#include "sim/runtime/io/files.h"
#include "sim/runtime/libc/syscall.h"

namespace fenceline {

namespace {

// The part of a message that has yet to be sent or received.
class Remainder {
 public:
  explicit Remainder(const msghdr& whole)
      : message(whole), parts_(whole.msg_iov, whole.msg_iov + whole.msg_iovlen) {
    message.msg_iov = parts_.data();
  }

  bool is_empty() const {
    return std::ranges::all_of(parts_, [](const iovec& part) { return part.iov_len == 0; });
  }

  // Descriptors travel with the first bytes.
  void skip(size_t bytes) {
    done += static_cast<long>(bytes);
    message.msg_control = nullptr;
    message.msg_controllen = 0;
    for (iovec& part : parts_) {
      const size_t own = std::min(bytes, part.iov_len);
      part = {static_cast<std::byte*>(part.iov_base) + own, part.iov_len - own};
      bytes -= own;
    }
  }

  msghdr message;
  long done = 0;

 private:
  std::vector<iovec> parts_;
};

long transfer(int descriptor, const Endpoint& endpoint, bool sends, msghdr& message, int flags) {
  if (endpoint.is_socket())
    return raw_syscall(sends ? SYS_sendmsg : SYS_recvmsg, descriptor, &message,
                       flags | MSG_DONTWAIT);
  return without_blocking(descriptor, [&] {
    return raw_syscall(sends ? SYS_writev : SYS_readv, descriptor, message.msg_iov,
                       message.msg_iovlen);
  });
}

long receive_from(Endpoint& endpoint, const char* call, int descriptor, msghdr& message,
                  int flags) {
  using enum Endpoint::Kind;
  Channels& channels = *Channels::current();
  const std::optional<Nanoseconds> deadline = deadline_for(descriptor, SO_RCVTIMEO, flags);
  const bool consumes = (flags & MSG_PEEK) == 0;
  Remainder rest(message);
  while (true) {
    const long result = channels.repeat(call, endpoint.in.get(), deadline, [&] {
      return transfer(descriptor, endpoint, false, rest.done == 0 ? message : rest.message,
                      flags & ~MSG_WAITALL);
    });
    if (result < 0) return rest.done != 0 ? rest.done : with_errno(result);
    if (result == 0 && rest.is_empty() && endpoint.kind != kMessages) return 0;
    const uint64_t amount = endpoint.kind == kCounter                                ? UINT64_MAX
                            : endpoint.kind == kMessages && !endpoint.in->is_empty() ? 1
                                                                                     : result;
    endpoint.in->note_received(current_machine()->host(), amount,
                               consumes && endpoint.kind != kCounter);
    if (consumes && amount != 0) channels.note_change(endpoint.in.get());
    rest.skip(result);
    if (result == 0 || rest.is_empty() || !consumes || endpoint.kind != kStream ||
        (flags & MSG_WAITALL) == 0)
      return rest.done;
  }
}

long send_to(Endpoint& endpoint, const char* call, int descriptor, const msghdr& message,
             int flags) {
  Channels& channels = *Channels::current();
  const std::optional<Nanoseconds> deadline = deadline_for(descriptor, SO_SNDTIMEO, flags);
  const bool is_whole = endpoint.kind == Endpoint::Kind::kMessages;
  const auto destination = [&]() -> Channel* {
    if (!is_whole || !message.msg_name) return endpoint.out.get();
    const auto found = channels.bound.find(
        SocketAddress::of(static_cast<sockaddr*>(message.msg_name), message.msg_namelen)
            .key(SOCK_DGRAM));
    return found == channels.bound.end() ? nullptr : found->second->in.get();
  };
  Remainder rest(message);
  do {
    const long result = channels.repeat(call, destination(), deadline, [&] {
      return transfer(descriptor, endpoint, true, rest.message, flags);
    });
    if (result < 0) return rest.done != 0 ? rest.done : with_errno(result);
    if (Channel* channel = destination(); channel && (is_whole || result != 0)) {
      channel->note_sent(current_machine()->host(), is_whole ? 1 : result);
      channels.note_change(channel);
    }
    rest.skip(result);
  } while (!rest.is_empty() && !is_whole);
  return rest.done;
}

// What a file gives may differ from one round of a loop to the next.
void note_foreign_input() {
  if (Channels::current() && fenceline_port.watching != 0)
    current_machine()->livelocks().repetition()->note_unknown_call();
}

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT ssize_t recvmsg(int descriptor, msghdr* message, int flags) {
  if (Endpoint* endpoint = Channels::find(descriptor); endpoint && endpoint->is_socket())
    return receive_from(*endpoint, "recv", descriptor, *message, flags);
  note_foreign_input();
  return with_errno(raw_syscall(SYS_recvmsg, descriptor, message, flags));
}

FENCELINE_EXPORT ssize_t recvfrom(int descriptor, void* data, size_t size, int flags,
                                  sockaddr* from, socklen_t* room) {
  iovec part{data, size};
  msghdr message{from, from ? *room : 0, &part, 1};
  const ssize_t result = recvmsg(descriptor, &message, flags);
  if (from) *room = message.msg_namelen;
  return result;
}

FENCELINE_EXPORT ssize_t recv(int descriptor, void* data, size_t size, int flags) {
  return recvfrom(descriptor, data, size, flags, nullptr, nullptr);
}

FENCELINE_EXPORT ssize_t readv(int descriptor, const iovec* parts, int count) {
  msghdr message{.msg_iov = const_cast<iovec*>(parts), .msg_iovlen = static_cast<size_t>(count)};
  if (Endpoint* endpoint = Channels::find(descriptor))
    return receive_from(*endpoint, "read", descriptor, message, 0);
  note_foreign_input();
  return note_file_read(descriptor, with_errno(raw_syscall(SYS_readv, descriptor, parts, count)));
}

FENCELINE_EXPORT ssize_t read(int descriptor, void* data, size_t size) {
  const iovec part{data, size};
  return readv(descriptor, &part, 1);
}

FENCELINE_EXPORT ssize_t sendmsg(int descriptor, const msghdr* message, int flags) {
  if (Endpoint* endpoint = Channels::find(descriptor); endpoint && endpoint->is_socket())
    return send_to(*endpoint, "send", descriptor, *message, flags);
  return with_errno(raw_syscall(SYS_sendmsg, descriptor, message, flags));
}

FENCELINE_EXPORT ssize_t sendto(int descriptor, const void* data, size_t size, int flags,
                                const sockaddr* to, socklen_t to_size) {
  iovec part{const_cast<void*>(data), size};
  const msghdr message{const_cast<sockaddr*>(to), to_size, &part, 1};
  return sendmsg(descriptor, &message, flags);
}

FENCELINE_EXPORT ssize_t send(int descriptor, const void* data, size_t size, int flags) {
  return sendto(descriptor, data, size, flags, nullptr, 0);
}

FENCELINE_EXPORT ssize_t writev(int descriptor, const iovec* parts, int count) {
  const msghdr message{.msg_iov = const_cast<iovec*>(parts),
                       .msg_iovlen = static_cast<size_t>(count)};
  if (Endpoint* endpoint = Channels::find(descriptor))
    return send_to(*endpoint, "write", descriptor, message, 0);
  return note_file_written(descriptor,
                           with_errno(raw_syscall(SYS_writev, descriptor, parts, count)));
}

FENCELINE_EXPORT ssize_t write(int descriptor, const void* data, size_t size) {
  const iovec part{const_cast<void*>(data), size};
  return writev(descriptor, &part, 1);
}

// What _FORTIFY_SOURCE calls in their place.
extern "C" [[noreturn]] void __chk_fail();

FENCELINE_EXPORT ssize_t __read_chk(int descriptor, void* data, size_t size, size_t room) {
  if (size > room) __chk_fail();
  return read(descriptor, data, size);
}

FENCELINE_EXPORT ssize_t __recv_chk(int descriptor, void* data, size_t size, size_t room,
                                    int flags) {
  if (size > room) __chk_fail();
  return recv(descriptor, data, size, flags);
}

FENCELINE_EXPORT ssize_t __recvfrom_chk(int descriptor, void* data, size_t size, size_t room,
                                        int flags, sockaddr* from, socklen_t* from_room) {
  if (size > room) __chk_fail();
  return recvfrom(descriptor, data, size, flags, from, from_room);
}
