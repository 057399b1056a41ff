// Windows for one-sided calls, and the epochs in which those are allowed.
#pragma once

#include "sim/runtime/mpi/background.h"

namespace fenceline::mpi {

// A call that no flush has completed yet.
struct Pending {
  std::string_view call_name;
  ThreadAt start;
  // What it has read from ordinary host memory, which must stay so until then.
  std::vector<std::pair<std::shared_ptr<Payload>, std::vector<Stretch>>> sources;
  std::unique_ptr<Background> at_origin;
  std::unique_ptr<Background> at_target;
  // The result of a get arrives only then.
  std::shared_ptr<Payload> result;
  std::vector<Stretch> destination;
};

struct Window {
  // Waits until the target has made its part. The call must be inside an epoch.
  const Exposure& reach(const Call& call, int target) const;

  Communicator ranks;
  void* allocated = nullptr;
  bool is_between_fences = false;
  std::map<int, int> locks;  // Their types, by target.
  std::map<int, std::vector<Pending>> pending;
};

Window& window_of(const Call& call, MPI_Win handle);
// Whether this process has not freed them all. It is a misuse if one has a call in flight.
bool check_windows_left(const Call& call);

}  // namespace fenceline::mpi
