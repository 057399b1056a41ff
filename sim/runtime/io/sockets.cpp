// Sockets between the threads and processes of a run.
//
// A Unix socket with a name of the run's own stands in for each TCP socket once that is bound or
// connected. So schedules do not take each other's ports, and bytes arrive as soon as they are
// sent.
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "sim/runtime/io/channels.h"
#include "sim/runtime/io/names.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

constexpr uint16_t kFirstGivenPort = 61000;  // Above those that the system gives.

int socket_option(int descriptor, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  raw_syscall(SYS_getsockopt, descriptor, SOL_SOCKET, option, &value, &size);
  return value;
}

Endpoint::Kind kind_of_socket(int descriptor) {
  return socket_option(descriptor, SO_TYPE) == SOCK_STREAM ? Endpoint::Kind::kStream
                                                           : Endpoint::Kind::kMessages;
}

SocketAddress stand_in_for(SocketAddress address) {
  sockaddr_un name{AF_UNIX};
  const pid_t run = ProcessGroup::current()->processes().front().lineage.pid;
  const char* end = fmt::format_to(name.sun_path + 1, "fenceline-{}-{}", run, address.port());
  return SocketAddress::of(reinterpret_cast<sockaddr*>(&name),
                           end - reinterpret_cast<char*>(&name));
}

void widen_buffer(int descriptor) {
  const int bytes = INT_MAX / 2;
  raw_syscall(SYS_setsockopt, descriptor, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
}

// Puts a Unix socket in place of the descriptor, with its flags and its time-outs.
Endpoint& replace_by_stand_in(Channels& channels, int descriptor, SocketAddress local) {
  const int type =
      SOCK_STREAM | ((fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0 ? SOCK_NONBLOCK : 0);
  const auto own = static_cast<int>(raw_syscall(SYS_socket, AF_UNIX, type, 0));
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    timeval time{};
    socklen_t size = sizeof time;
    raw_syscall(SYS_getsockopt, descriptor, SOL_SOCKET, option, &time, &size);
    raw_syscall(SYS_setsockopt, own, SOL_SOCKET, option, &time, size);
  }
  widen_buffer(own);
  channels.remove(descriptor);
  raw_syscall(SYS_dup3, own, descriptor,
              (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
  raw_syscall(SYS_close, own);
  if (local.port() == 0)
    local.port() = htons(kFirstGivenPort + channels.ports_given++ % (UINT16_MAX - kFirstGivenPort));
  return channels.add(descriptor, {.kind = Endpoint::Kind::kStream, .local = local});
}

// Whether the address is of this computer, and no program outside the run has it.
bool is_free_here(const SocketAddress& address) {
  const long probe =
      raw_syscall(SYS_socket, address.bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  raw_syscall(SYS_setsockopt, probe, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const long result = raw_syscall(SYS_bind, probe, address.get(), address.size);
  raw_syscall(SYS_close, probe);
  return result == 0 || result == -EACCES;
}

SocketAddress name_of_socket(int descriptor) {
  SocketAddress name{.size = sizeof name.bytes};
  raw_syscall(SYS_getsockname, descriptor, &name.bytes, &name.size);
  return name;
}

long bind_socket(Channels& channels, Endpoint* endpoint, int descriptor, SocketAddress address) {
  const int type = socket_option(descriptor, SO_TYPE);
  const bool is_tcp = address.is_internet() && type == SOCK_STREAM;
  if (is_tcp && !endpoint->local) {
    endpoint = &replace_by_stand_in(channels, descriptor, address);
    address = *endpoint->local;
  } else if (is_tcp) {
    endpoint->local = address;
  } else if (address.is_internet() ? address.port() != 0 : address.size > sizeof(sa_family_t)) {
    note_name(*Process::current(),
              address.is_internet() ? "" : address.key(type).substr(1).c_str());
  }
  const SocketAddress given = is_tcp ? stand_in_for(address) : address;
  const long result = raw_syscall(SYS_bind, descriptor, given.get(), given.size);
  if (result == 0)
    channels.bound[(is_tcp ? address : name_of_socket(descriptor)).key(type)] = endpoint;
  channels.note_change(nullptr);
  return result;
}

long connect_socket(Channels& channels, Endpoint* endpoint, int descriptor,
                    const SocketAddress& address) {
  const int type = socket_option(descriptor, SO_TYPE);
  const bool is_tcp = address.is_internet() && type == SOCK_STREAM;
  const auto found = channels.bound.find(address.key(type));
  if (found == channels.bound.end()) {
    if (is_tcp && is_free_here(address)) return -ECONNREFUSED;
    const long result = raw_syscall(SYS_connect, descriptor, address.get(), address.size);
    if (result == 0 || result == -EINPROGRESS) channels.remove(descriptor);
    return result;
  }
  if (is_tcp && !endpoint->local) {
    SocketAddress local = address;
    local.port() = 0;
    endpoint = &replace_by_stand_in(channels, descriptor, local);
  }
  const SocketAddress given = is_tcp ? stand_in_for(address) : address;
  const long result = without_blocking(
      descriptor, [&] { return raw_syscall(SYS_connect, descriptor, given.get(), given.size); });
  if (result != 0) return result;
  Endpoint& listener = *found->second;
  endpoint->out = type == SOCK_DGRAM ? listener.in : std::make_shared<Channel>();
  if (type == SOCK_DGRAM) return 0;
  if (is_tcp) endpoint->peer = address;
  listener.backlog.push_back({.kind = endpoint->kind,
                              .in = endpoint->out,
                              .out = endpoint->in,
                              .local = endpoint->peer,
                              .peer = endpoint->local});
  listener.in->note_sent(current_machine()->host(), 1);
  channels.note_change(listener.in.get());
  return 0;
}

int give_name(long call, int descriptor, std::optional<SocketAddress> Endpoint::* which,
              sockaddr* out, socklen_t* room) {
  const Endpoint* endpoint = Channels::find(descriptor);
  if (!endpoint || !(endpoint->*which))
    return static_cast<int>(with_errno(raw_syscall(call, descriptor, out, room)));
  (endpoint->*which)->give(out, room);
  return 0;
}

bool is_ignored_option(int descriptor, int level, int option) {
  const Endpoint* endpoint = Channels::find(descriptor);
  return endpoint && endpoint->local &&
         (level != SOL_SOCKET || option == SO_REUSEPORT || option == SO_SNDBUF);
}

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int socket(int family, int type, int protocol) noexcept {
  const auto descriptor =
      static_cast<int>(with_errno(raw_syscall(SYS_socket, family, type, protocol)));
  if (Channels* channels = Channels::current();
      channels && descriptor >= 0 && (family == AF_UNIX || family == AF_INET || family == AF_INET6))
    channels->add(descriptor, {kind_of_socket(descriptor)});
  return descriptor;
}

FENCELINE_EXPORT int socketpair(int family, int type, int protocol, int* ends) noexcept {
  if (with_errno(raw_syscall(SYS_socketpair, family, type, protocol, ends)) < 0) return -1;
  if (Channels* channels = Channels::current()) {
    Endpoint& first = channels->add(ends[0], {kind_of_socket(ends[0])});
    first.out = channels->add(ends[1], {.kind = first.kind, .out = first.in}).in;
  }
  return 0;
}

FENCELINE_EXPORT int bind(int descriptor, const sockaddr* address, socklen_t size) noexcept {
  Endpoint* endpoint = Channels::find(descriptor);
  if (endpoint) current_machine()->host().spin();
  return static_cast<int>(with_errno(endpoint
                                         ? bind_socket(*Channels::current(), endpoint, descriptor,
                                                       SocketAddress::of(address, size))
                                         : raw_syscall(SYS_bind, descriptor, address, size)));
}

// A full queue would only delay those that connect.
FENCELINE_EXPORT int listen(int descriptor, int backlog) noexcept {
  const bool is_channel = Channels::find(descriptor) != nullptr;
  if (is_channel) Channels::current()->note_change(nullptr);
  return static_cast<int>(
      with_errno(raw_syscall(SYS_listen, descriptor, is_channel ? SOMAXCONN : backlog)));
}

FENCELINE_EXPORT int connect(int descriptor, const sockaddr* address, socklen_t size) {
  Endpoint* endpoint = Channels::find(descriptor);
  if (!endpoint)
    return static_cast<int>(with_errno(raw_syscall(SYS_connect, descriptor, address, size)));
  Channels& channels = *Channels::current();
  return static_cast<int>(with_errno(channels.repeat(__func__, nullptr, std::nullopt, [&] {
    return connect_socket(channels, Channels::find(descriptor), descriptor,
                          SocketAddress::of(address, size));
  })));
}

FENCELINE_EXPORT int accept4(int descriptor, sockaddr* peer, socklen_t* room, int flags) {
  Endpoint* listener = Channels::find(descriptor);
  const auto take = [&] {
    return raw_syscall(SYS_accept4, descriptor, listener && listener->local ? nullptr : peer,
                       listener && listener->local ? nullptr : room, flags);
  };
  if (!listener) return static_cast<int>(with_errno(take()));
  Channels& channels = *Channels::current();
  const auto taken = static_cast<int>(with_errno(
      channels.repeat("accept", listener->in.get(), deadline_for(descriptor, SO_RCVTIMEO),
                      [&] { return without_blocking(descriptor, take); })));
  if (taken < 0 || listener->backlog.empty()) return taken;
  const Endpoint& own = channels.add(taken, std::move(listener->backlog.front()));
  listener->backlog.pop_front();
  listener->in->note_received(current_machine()->host(), 1, true);
  channels.note_change(nullptr);
  if (own.peer) {
    widen_buffer(taken);
    own.peer->give(peer, room);
  }
  return taken;
}

FENCELINE_EXPORT int accept(int descriptor, sockaddr* peer, socklen_t* room) {
  return accept4(descriptor, peer, room, 0);
}

FENCELINE_EXPORT int getsockname(int descriptor, sockaddr* out, socklen_t* room) noexcept {
  return give_name(SYS_getsockname, descriptor, &Endpoint::local, out, room);
}

FENCELINE_EXPORT int getpeername(int descriptor, sockaddr* out, socklen_t* room) noexcept {
  return give_name(SYS_getpeername, descriptor, &Endpoint::peer, out, room);
}

FENCELINE_EXPORT int setsockopt(int descriptor, int level, int option, const void* value,
                                socklen_t size) noexcept {
  if (is_ignored_option(descriptor, level, option)) return 0;
  return static_cast<int>(
      with_errno(raw_syscall(SYS_setsockopt, descriptor, level, option, value, size)));
}
