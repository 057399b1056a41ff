// The pipes and sockets that a run has made. The system carries their bytes. The runtime carries
// the order that comes with them, and waits where the system would block.
#pragma once

#include <sys/socket.h>

#include "sim/runtime/process.h"

namespace fenceline {

// One direction.
class Channel {
 public:
  // An amount is a number of bytes, or of messages.
  void note_sent(HostThread& sender, uint64_t amount);
  // The receiver learns of each sender of whom it has seen anything. An amount of 0 is the end.
  void note_received(HostThread& receiver, uint64_t amount, bool consumes);
  void note_closed(HostThread& closer) { closed_.join(release(closer.thread())); }
  bool is_empty() const { return pieces_.empty(); }

  std::vector<Task*> waiters;

 private:
  struct Piece {
    uint64_t end;
    VectorClock clock;
  };

  std::deque<Piece> pieces_;
  uint64_t sent_ = 0;
  uint64_t received_ = 0;
  VectorClock closed_;
};

struct SocketAddress {
  static SocketAddress of(const sockaddr* address, socklen_t size);
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&bytes); }
  bool is_internet() const { return bytes.ss_family == AF_INET || bytes.ss_family == AF_INET6; }
  // It has the same place in both families.
  uint16_t& port();
  // What tells it from the others of its type in one computer.
  std::string key(int type) const;
  // As accept and getsockname do.
  void give(sockaddr* out, socklen_t* room) const;

  sockaddr_storage bytes{};
  socklen_t size = 0;
};

// What a descriptor, and each copy of it, stands for.
struct Endpoint {
  enum class Kind : uint8_t { kPipe, kCounter, kStream, kMessages };

  bool is_socket() const { return kind >= Kind::kStream; }

  Kind kind = Kind::kPipe;
  std::shared_ptr<Channel> in = std::make_shared<Channel>();
  std::shared_ptr<Channel> out;  // Null until a socket is connected.
  std::deque<Endpoint> backlog;  // The other ends of those that have connected to it.
  // Of a TCP socket, for which a Unix socket stands in.
  std::optional<SocketAddress> local;
  std::optional<SocketAddress> peer;
};

class Channels {
 public:
  // Null outside a run, and for a thread that does not have the turn.
  static Channels* current();
  // Null for any descriptor that the run has not made.
  static Endpoint* find(int descriptor);

  Endpoint& add(int descriptor, Endpoint endpoint);
  void remove(int descriptor);

  // A scheduling point, after which `attempt` runs until it gives anything but -EAGAIN, or the
  // deadline comes. It waits on the channel, or with null on all.
  long repeat(const char* call, Channel* channel, std::optional<Nanoseconds> deadline,
              const std::function<long()>& attempt);
  // Those that wait on it try again.
  void note_change(Channel* channel);
  void note_closing(Endpoint& endpoint);
  void note_change_in_all();

  std::map<std::string, Endpoint*> bound;  // By the keys of their addresses.
  uint16_t ports_given = 0;

 private:
  std::map<std::pair<dev_t, ino_t>, Endpoint> endpoints_;
  std::vector<Task*> waiters_;
};

// The rest of each line that begins with `label`, in what the system tells of the descriptor.
std::vector<std::string> facts_about(int descriptor, std::string_view label);
// When a call on the descriptor gives up: at once, after the time-out that `option` names, or
// never.
std::optional<Nanoseconds> deadline_for(int descriptor, int option, int flags = 0);
// Runs the system call as if the descriptor did not block.
long without_blocking(int descriptor, const std::function<long()>& call);

// As the process ends, so that its peers see that at once.
void close_all_descriptors(Process& process);
// A new program has lost some, and may have channels for its standard streams.
void note_descriptors_changed(Process& process);
// Makes the C library's streams read and write through the runtime, in this process.
void route_streams();

}  // namespace fenceline
