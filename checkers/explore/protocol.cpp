#include "checkers/explore/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "sim/engine/frame_json.h"

namespace nlohmann {

template <class Value>
struct adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<Value>& value) {
    if (!in.is_null()) value = in.get<Value>();
  }
};

}  // namespace nlohmann

namespace fenceline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Override, site, order, scope)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MachineOptions, gpus, compute_units, max_iterations, max_seconds,
                                   hardware_queues, overrides)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resource, kind, id, use)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueChoice, taken, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScriptStep, task, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedStep, task, ready, readied_by, footprint, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sleeper, task, footprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Script, steps, asleep)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, policy, seed, variant, expected_steps, script, calm)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Disturbances, preemptions, stale_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRequest, machine, schedule, detail, show_output, break_at,
                                   coverage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Actor, kind, gpu, ordinal, kernel, block, thread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, role, stack, actor, note, culprit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, cause, message, locations, notes, fixes, count,
                                   key, faults, follows, repair, return_addresses, steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunResult, findings, steps, work, reached_exit, recording,
                                   recording_incomplete, abandoned, disturbances, coverage)

namespace {

using nlohmann::json;

// A message's length and then its type.
using Header = std::array<uint64_t, 2>;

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

std::vector<uint8_t> encode(const RunRequest& request) { return json::to_cbor(request); }
std::vector<uint8_t> encode(const RunResult& result) { return json::to_cbor(result); }

RunRequest decode_request(const std::vector<uint8_t>& bytes) {
  return json::from_cbor(bytes).get<RunRequest>();
}
RunResult decode_result(const std::vector<uint8_t>& bytes) {
  return json::from_cbor(bytes).get<RunResult>();
}

bool send(int socket, const Message& message) {
  const Header header{message.body.size(), raw(message.type)};
  std::vector<uint8_t> bytes(sizeof header);
  std::memcpy(bytes.data(), header.data(), sizeof header);
  bytes.insert(bytes.end(), message.body.begin(), message.body.end());
  return transfer_all(bytes.size(), [&](size_t done) {
    return ::send(socket, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
  });
}

std::optional<Message> receive(int descriptor) {
  Header header{};
  if (!read_all(descriptor, header.data(), sizeof header) || header[1] > raw(MessageType::kStatus))
    return std::nullopt;
  Message message{static_cast<MessageType>(header[1]), std::vector<uint8_t>(header[0])};
  if (!read_all(descriptor, message.body.data(), message.body.size())) return std::nullopt;
  return message;
}

}  // namespace fenceline
