#include "channel.h"

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>

#include "../error.h"

namespace fenceline::device::detail {
namespace {

[[noreturn]] void fail_to(const std::string& action) {
  throw Error("cannot " + action + ": " + std::strerror(errno));
}

template <class Call>
auto uninterrupted(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

Descriptor new_socket() {
  return {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"};
}

// A forked child that kept its parent's sockets would hide the parent's end from the other ranks.
class OpenDescriptors {
 public:
  static OpenDescriptors& all() {
    static auto* const kAll = new OpenDescriptors;  // A world may end during exit.
    return *kAll;
  }

  void add(int number) {
    const std::lock_guard lock(mutex_);
    numbers_.insert(number);
  }
  void close(int number) {
    const std::lock_guard lock(mutex_);
    if (numbers_.erase(number) != 0) ::close(number);
  }

 private:
  OpenDescriptors() {
    pthread_atfork([] { all().mutex_.lock(); }, [] { all().mutex_.unlock(); },
                   [] {
                     for (const int number : std::exchange(all().numbers_, {})) ::close(number);
                     all().mutex_.unlock();
                   });
  }

  std::mutex mutex_;
  std::set<int> numbers_;
};

// For bind and connect.
template <class Call>
int at_name(Call call, const Descriptor& socket, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (name.size() >= sizeof address.sun_path) throw Error("the world's name is too long: " + name);
  name.copy(address.sun_path + 1, name.size());
  return call(socket.number(), reinterpret_cast<const sockaddr*>(&address),
              offsetof(sockaddr_un, sun_path) + 1 + name.size());
}

// Such a name has no permissions, and the handles that pass here give access to GPU memory.
bool is_own_users(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

bool read_exactly(const Descriptor& socket, void* into, size_t size) {
  for (char* next = static_cast<char*>(into); size != 0;) {
    const ssize_t count = uninterrupted([&] { return read(socket.number(), next, size); });
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

// One byte that carries a descriptor.
struct Envelope {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

}  // namespace

Descriptor::Descriptor(int number, const std::string& action) : number_(number) {
  if (number < 0) fail_to(action);
  OpenDescriptors::all().add(number);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) OpenDescriptors::all().close(number_);
}

std::optional<Channel> Channel::connect(const std::string& name, Deadline deadline) {
  for (std::chrono::milliseconds pause(1);; pause = std::min(2 * pause, decltype(pause)(100))) {
    Descriptor socket = new_socket();
    if (at_name(::connect, socket, name) == 0) {
      if (!is_own_users(socket)) throw Error("another user has the world's name, " + name);
      return Channel(std::move(socket));
    }
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(pause);
  }
}

void Channel::send(const Message& message) const {
  std::string bytes;
  const auto add_size = [&](size_t size) {
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
  };
  add_size(message.size());
  for (const std::string& part : message) {
    add_size(part.size());
    bytes += part;
  }
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t count = uninterrupted(
        [&] { return ::send(socket_.number(), left.data(), left.size(), MSG_NOSIGNAL); });
    if (count < 0) return;
    left.remove_prefix(count);
  }
}

Message Channel::receive() const {
  size_t size = 0;
  if (!read_exactly(socket_, &size, sizeof size)) return {};
  Message message(size);
  for (std::string& part : message) {
    if (!read_exactly(socket_, &size, sizeof size)) return {};
    part.resize(size);
    if (!read_exactly(socket_, part.data(), size)) return {};
  }
  return message;
}

void Channel::send(const Descriptor& file) const {
  Envelope envelope;
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  const int number = file.number();
  std::memcpy(CMSG_DATA(rights), &number, sizeof number);
  uninterrupted([&] { return sendmsg(socket_.number(), &envelope.header, MSG_NOSIGNAL); });
}

Descriptor Channel::receive_file() const {
  Envelope envelope;
  const bool has_come = uninterrupted([&] {
                          return recvmsg(socket_.number(), &envelope.header, MSG_CMSG_CLOEXEC);
                        }) == 1;
  const cmsghdr* rights = has_come ? CMSG_FIRSTHDR(&envelope.header) : nullptr;
  if (!rights) throw Error("rank 0 has gone while the world was being set up");
  int number = -1;
  std::memcpy(&number, CMSG_DATA(rights), sizeof number);
  return {number, "receive a descriptor"};
}

Listener::Listener(const std::string& name) : socket_(new_socket()) {
  if (at_name(bind, socket_, name) != 0 || listen(socket_.number(), SOMAXCONN) != 0)
    fail_to("take the world's name, " + name + "; give each job its own FENCELINE_WORLD");
}

std::optional<Channel> Listener::accept(Deadline deadline) const {
  using namespace std::chrono;
  for (auto now = steady_clock::now(); now < deadline; now = steady_clock::now()) {
    pollfd waiting{socket_.number(), POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(ceil<milliseconds>(deadline - now).count())) != 1)
      continue;
    Descriptor socket(accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC), "accept a rank");
    if (is_own_users(socket)) return Channel(std::move(socket));
  }
  return std::nullopt;
}

}  // namespace fenceline::device::detail
