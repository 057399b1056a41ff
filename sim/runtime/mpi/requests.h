// Operations that have been started, and their completion.
#pragma once

#include "sim/runtime/mpi/background.h"

namespace fenceline::mpi {

struct Request {
  // For a call that returns before its operation is complete.
  static Request in_background_if_needed(const Call& call, std::span<const Stretch> bytes);

  Accessor accessor(const Call& call) const {
    return background ? background->accessor() : call.host.accessor(call.site);
  }

  // None of these may refer to the caller's stack.
  std::function<bool()> is_ready;
  std::function<std::string()> note;  // For the report of a deadlock.
  std::function<MPI_Status(const Call& call, const Accessor& by)> finish;
  std::unique_ptr<Background> background;
  bool only_sends = false;
  bool was_tested = false;
  std::string_view call_name;
  ThreadAt start;
};

constexpr MPI_Status kEmptyStatus{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, 0};

// Waits for it. The status may be null.
int complete(const Call& call, Request request, MPI_Status* status = nullptr);
int give_request(const Call& call, Request request, MPI_Request* out);
// As MPI ends in this process.
void require_no_requests(const Call& call);

}  // namespace fenceline::mpi
