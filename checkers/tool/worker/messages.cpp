#include "checkers/tool/worker/messages.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "sim/abi/abi.h"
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

// Bytes on their way, with room for the descriptors that go with the first of them.
struct Packet : msghdr {
  Packet(void* data, size_t size, bool has_streams) : msghdr{}, bytes{data, size} {
    msg_iov = &bytes;
    msg_iovlen = 1;
    if (!has_streams) return;
    msg_control = control.data();
    msg_controllen = control.size();
  }

  iovec bytes;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Streams))> control{};
};

bool read_all(int socket, void* data, size_t size, std::optional<Streams>& streams) {
  return transfer_all(size, [&](size_t done) {
    Packet packet(static_cast<char*>(data) + done, size - done, true);
    const ssize_t count = recvmsg(socket, &packet, 0);
    if (const cmsghdr* rights = count > 0 ? CMSG_FIRSTHDR(&packet) : nullptr)
      std::memcpy(streams.emplace().data(), CMSG_DATA(rights), sizeof(Streams));
    return count;
  });
}

}  // namespace

bool send(int socket, const Message& message) {
  const Header header{message.body.size(), kVersionMark + raw(message.type)};
  std::vector<uint8_t> bytes(sizeof header);
  std::memcpy(bytes.data(), header.data(), sizeof header);
  bytes.insert(bytes.end(), message.body.begin(), message.body.end());
  return transfer_all(bytes.size(), [&](size_t done) {
    Packet packet(bytes.data() + done, bytes.size() - done, done == 0 && message.streams);
    if (cmsghdr* rights = CMSG_FIRSTHDR(&packet)) {
      rights->cmsg_len = CMSG_LEN(sizeof(Streams));
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(rights), message.streams->data(), sizeof(Streams));
    }
    return sendmsg(socket, &packet, MSG_NOSIGNAL);
  });
}

std::optional<Message> receive(int descriptor) {
  Header header{};
  std::optional<Streams> streams;
  if (!read_all(descriptor, header.data(), sizeof header, streams) ||
      header[1] - kVersionMark > raw(MessageType::kStatus))
    return std::nullopt;
  Message message{static_cast<MessageType>(header[1]), std::vector<uint8_t>(header[0]), streams};
  if (!read_all(descriptor, message.body.data(), message.body.size(), streams)) return std::nullopt;
  return message;
}

bool can_receive(int descriptor, pollfd other) {
  constexpr int kPollMilliseconds = 50;
  std::array<pollfd, 2> awaited{{{descriptor, POLLIN, 0}, other}};
  return poll(awaited.data(), awaited.size(), kPollMilliseconds) > 0 && awaited[0].revents != 0;
}

}  // namespace fenceline
