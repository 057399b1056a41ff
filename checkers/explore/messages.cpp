#include "checkers/explore/messages.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "sim/model/abi.h"
#include "sim/model/ids.h"

namespace fenceline {
namespace {

// A message's length, and then its type with the version above it.
using Header = std::array<uint64_t, 2>;
constexpr uint64_t kVersionMark = uint64_t{abi::kVersion} << 32;

template <class Transfer>
bool transfer_all(size_t size, const Transfer& transfer) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

bool read_all(int descriptor, void* data, size_t size) {
  return transfer_all(size, [&](size_t done) {
    return read(descriptor, static_cast<char*>(data) + done, size - done);
  });
}

}  // namespace

bool send(int socket, const Message& message) {
  const Header header{message.body.size(), kVersionMark + raw(message.type)};
  std::vector<uint8_t> bytes(sizeof header);
  std::memcpy(bytes.data(), header.data(), sizeof header);
  bytes.insert(bytes.end(), message.body.begin(), message.body.end());
  return transfer_all(bytes.size(), [&](size_t done) {
    return ::send(socket, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
  });
}

std::optional<Message> receive(int descriptor) {
  Header header{};
  if (!read_all(descriptor, header.data(), sizeof header) ||
      header[1] - kVersionMark > raw(MessageType::kStatus))
    return std::nullopt;
  Message message{static_cast<MessageType>(header[1]), std::vector<uint8_t>(header[0])};
  if (!read_all(descriptor, message.body.data(), message.body.size())) return std::nullopt;
  return message;
}

bool can_receive(int descriptor) {
  constexpr int kPollMilliseconds = 50;
  pollfd readable{descriptor, POLLIN, 0};
  return poll(&readable, 1, kPollMilliseconds) > 0;
}

}  // namespace fenceline
