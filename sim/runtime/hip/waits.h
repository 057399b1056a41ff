// How the host waits for streams and events, or asks after them.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

inline bool is_done(const Call& call, const Dependency& dependency) {
  call.machine.strategy().touch({Resource::Kind::kProgress, raw(dependency.on->device)});
  return dependency.on->done;
}

inline Recorded synchronize(const Call& call, const std::vector<Dependency>& work) {
  for (const Dependency& dependency : work) call.host.wait_for(call.name, dependency);
  ++call.runtime.synchronizations;
  return {};
}

// A query that succeeds orders the work before what follows, as synchronising does.
inline hipError_t query(Call& call, const std::vector<Dependency>& work) {
  const bool all_done =
      std::ranges::all_of(work, [&](const Dependency& one) { return is_done(call, one); });
  return all_done ? synchronize(call, work) : call.not_ready();
}

// With `as_null`, the null stream stands for its GPU's blocking streams too.
inline std::vector<Dependency> work_of(const Call& call, const Stream& stream,
                                       bool as_null = true) {
  call.machine.strategy().touch(
      {Resource::Kind::kStreams, raw(stream.device), Resource::Use::kShared});
  std::vector<Dependency> work;
  if (stream.last()) work.push_back({stream.last()});
  if (as_null && stream.stream_kind == StreamKind::kNull) stream.add_null_stream_dependencies(work);
  return work;
}

}  // namespace fenceline::hip
