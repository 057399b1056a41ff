// How requests and results travel over a socket.
#pragma once

#include <poll.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace fenceline {

// A worker answers a request with the result, unless the run dies, and then with its status.
enum class MessageType : uint8_t { kRequest, kResult, kStatus };

// A schedule's standard input, output and error, as descriptors.
using Streams = std::array<int, 3>;

struct Message {
  MessageType type = MessageType::kRequest;
  std::vector<uint8_t> body;
  std::optional<Streams> streams;  // A request has them.
};

// These fail if the other side has gone.
bool send(int socket, const Message& message);
std::optional<Message> receive(int descriptor);

// Waits for a moment or until `other` is ready, and returns whether a message has begun or the
// other side has gone.
bool can_receive(int descriptor, pollfd other = {.fd = -1});

}  // namespace fenceline
