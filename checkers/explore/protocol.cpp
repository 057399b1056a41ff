#include "checkers/explore/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "checkers/explore/finding_json.h"

namespace fenceline {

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
                                   sites)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SyncForm, order, failure_order, scope)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SyncSite, id, op, form, call, fixed, stack, ordinal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunResult, findings, steps, work, reached_exit, recording,
                                   recording_incomplete, abandoned, disturbances, coverage,
                                   executed)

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

RunResult lost_run(std::string why) {
  return {{Finding{.kind = Kind::kLimit, .message = std::move(why), .key = "lost"}}};
}

bool is_lost(const RunResult& result) {
  return std::ranges::count(result.findings, "lost", &Finding::key) != 0;
}

RunResult dead_run(int signal) {
  if (signal == SIGKILL) return lost_run("a schedule was killed, most likely for lack of memory");
  if (signal != 0)
    return lost_run(std::string("a schedule was ended by a signal: ") + strsignal(signal));
  return lost_run("a schedule ended in a way that Fenceline does not follow, such as exec");
}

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
