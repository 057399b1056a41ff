#include "sim/runtime/io/channels.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstring>
#include <sstream>

#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

// Both ends of a pipe have one. All eventfds share an inode, and have numbers besides.
std::pair<dev_t, ino_t> inode_of(int descriptor) {
  struct stat status{};
  if (raw_syscall(SYS_fstat, descriptor, &status) == 0 && (status.st_mode & S_IFMT) == 0) {
    for (const std::string& line : facts_about(descriptor, "eventfd-id:"))
      return {status.st_dev, ~std::stoul(line)};
  }
  return {status.st_dev, status.st_ino};
}

}  // namespace

std::vector<std::string> facts_about(int descriptor, std::string_view label) {
  const long file = raw_syscall(
      SYS_openat, AT_FDCWD, ("/proc/self/fdinfo/" + std::to_string(descriptor)).c_str(), O_RDONLY);
  std::string text;
  std::array<char, 4096> piece{};
  for (long size = 0; (size = raw_syscall(SYS_read, file, piece.data(), piece.size())) > 0;)
    text.append(piece.data(), size);
  raw_syscall(SYS_close, file);
  std::vector<std::string> facts;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label)) facts.push_back(line.substr(label.size()));
  }
  return facts;
}

void Channel::note_sent(HostThread& sender, uint64_t amount) {
  pieces_.push_back({sent_ += amount, release(sender.thread())});
}

void Channel::note_received(HostThread& receiver, uint64_t amount, bool consumes) {
  if (amount == 0) return acquire(receiver.thread(), closed_);
  const uint64_t end = received_ + std::min(amount, sent_ - received_);
  for (const Piece& piece : pieces_) {
    acquire(receiver.thread(), piece.clock);
    if (piece.end >= end) break;
  }
  if (!consumes) return;
  received_ = end;
  while (!pieces_.empty() && pieces_.front().end <= end) pieces_.pop_front();
}

SocketAddress SocketAddress::of(const sockaddr* address, socklen_t size) {
  SocketAddress copy{.size = address ? std::min<socklen_t>(size, sizeof bytes) : 0};
  std::memcpy(&copy.bytes, address, copy.size);
  return copy;
}

uint16_t& SocketAddress::port() { return reinterpret_cast<sockaddr_in&>(bytes).sin_port; }

std::string SocketAddress::key(int type) const {
  if (is_internet())
    return std::to_string(type) + ":" + std::to_string(SocketAddress(*this).port());
  const std::string name(get()->sa_data,
                         std::max<size_t>(size, sizeof(sa_family_t)) - sizeof(sa_family_t));
  return "/" + (name.starts_with('\0') ? name : name.substr(0, name.find('\0')));
}

void SocketAddress::give(sockaddr* out, socklen_t* room) const {
  if (out && room) std::memcpy(out, &bytes, std::min(std::exchange(*room, size), size));
}

Channels* Channels::current() {
  ProcessGroup* group = Turn::is_callers() ? ProcessGroup::current() : nullptr;
  return group ? &group->state<Channels>() : nullptr;
}

// A kernel's output is written while no host thread runs, and so cannot wait.
Endpoint* Channels::find(int descriptor) {
  Channels* channels = current();
  if (!channels || channels->endpoints_.empty() || current_machine()->wavefront()) return nullptr;
  const auto found = channels->endpoints_.find(inode_of(descriptor));
  return found == channels->endpoints_.end() ? nullptr : &found->second;
}

Endpoint& Channels::add(int descriptor, Endpoint endpoint) {
  route_streams();
  return endpoints_.try_emplace(inode_of(descriptor), std::move(endpoint)).first->second;
}

void Channels::remove(int descriptor) { endpoints_.erase(inode_of(descriptor)); }

long Channels::repeat(const char* call, Channel* channel, std::optional<Nanoseconds> deadline,
                      const std::function<long()>& attempt) {
  Machine& machine = *current_machine();
  HostThread& self = machine.host();
  self.spin();
  long result = 0;
  self.wait_until({call, channel ? &channel->waiters : &waiters_, deadline}, [&] {
    machine.strategy().touch({Resource::Kind::kChannels});
    return (result = attempt()) != -EAGAIN;
  });
  return result;
}

void Channels::note_change(Channel* channel) {
  Machine& machine = *current_machine();
  machine.strategy().touch({Resource::Kind::kChannels});
  machine.livelocks().note_progress();
  machine.note_progress();
  for (Task* waiter : waiters_) waiter->wake();
  for (Task* waiter : channel ? channel->waiters : std::vector<Task*>{}) waiter->wake();
}

void Channels::note_closing(Endpoint& endpoint) {
  if (endpoint.out) endpoint.out->note_closed(current_machine()->host());
  note_change(endpoint.in.get());
  note_change(endpoint.out.get());
}

void Channels::note_change_in_all() {
  note_change(nullptr);
  for (auto& [inode, endpoint] : endpoints_) {
    for (const Channel* channel : {endpoint.in.get(), endpoint.out.get()}) {
      for (Task* waiter : channel ? channel->waiters : std::vector<Task*>{}) waiter->wake();
    }
  }
}

std::optional<Nanoseconds> deadline_for(int descriptor, int option, int flags) {
  if ((flags & MSG_DONTWAIT) != 0 || (fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0) return 0;
  timeval time{};
  socklen_t size = sizeof time;
  raw_syscall(SYS_getsockopt, descriptor, SOL_SOCKET, option, &time, &size);
  if (time.tv_sec == 0 && time.tv_usec == 0) return std::nullopt;
  return current_machine()->scheduler().now() + duration_of({time.tv_sec, time.tv_usec * 1000});
}

long without_blocking(int descriptor, const std::function<long()>& call) {
  const int flags = fcntl(descriptor, F_GETFL);
  fcntl(descriptor, F_SETFL, flags | O_NONBLOCK);
  const long result = call();
  fcntl(descriptor, F_SETFL, flags);
  return result;
}

void note_descriptors_changed(Process& process) {
  route_streams();
  process.group.state<Channels>().note_change_in_all();
}

}  // namespace fenceline
