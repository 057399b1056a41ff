#include "sim/runtime/mpi/requests.h"

#include <fmt/format.h>

namespace fenceline::mpi {
namespace {

using Requests = Handles<MPI_Request, Request>;

Request& request_of(const Call& call, MPI_Request handle) {
  return call.find(call.process.state<Requests>(), handle, "a request");
}

std::span<MPI_Request> request_list(const Call& call, MPI_Request* handles, int count) {
  call.require(count >= 0 && (handles || count == 0),
               "is given a null pointer or a negative count");
  return {handles, static_cast<size_t>(count)};
}

int complete_handle(const Call& call, MPI_Request& handle, MPI_Status* status) {
  if (handle == MPI_REQUEST_NULL) {
    if (status) call.give(status, kEmptyStatus);
    return MPI_SUCCESS;
  }
  Request request = std::move(request_of(call, handle));
  call.free(call.process.state<Requests>(), &handle, "a request");
  return complete(call, std::move(request), status);
}

int complete_all(const Call& call, std::span<MPI_Request> handles, MPI_Status* statuses) {
  for (size_t i = 0; i < handles.size(); ++i)
    complete_handle(call, handles[i], statuses ? &statuses[i] : nullptr);
  return MPI_SUCCESS;
}

// Whether a test is to fail although it could succeed.
bool is_late(const Call& call, std::span<MPI_Request> handles) {
  return std::ranges::any_of(handles, [&](MPI_Request one) {
    return one && request_of(call, one).is_ready() &&
           call.misses_first_look(request_of(call, one).was_tested);
  });
}

int test_all(const Call& call, std::span<MPI_Request> handles, int* flag, MPI_Status* statuses) {
  const bool are_ready =
      std::ranges::all_of(
          handles, [&](MPI_Request one) { return !one || request_of(call, one).is_ready(); }) &&
      !is_late(call, handles);
  call.give(flag, are_ready);
  return are_ready ? complete_all(call, handles, statuses) : MPI_SUCCESS;
}

// Those that a call for any one of them may complete. With no request at all, that is
// MPI_UNDEFINED.
std::vector<int> ready_among(const Call& call, std::span<MPI_Request> handles) {
  if (std::ranges::count(handles, MPI_REQUEST_NULL) == std::ssize(handles)) return {MPI_UNDEFINED};
  std::vector<int> ready;
  for (int i = 0; i < std::ssize(handles); ++i) {
    if (handles[i] && request_of(call, handles[i]).is_ready()) ready.push_back(i);
  }
  return ready;
}

bool complete_any(const Call& call, std::span<MPI_Request> handles, int* index,
                  MPI_Status* status) {
  const std::vector<int> ready = ready_among(call, handles);
  const int chosen =
      ready.empty() ? MPI_UNDEFINED
                    : ready[ready.size() == 1 ? 0 : call.machine.strategy().choose(ready.size())];
  call.give(index, chosen);
  MPI_Request none = MPI_REQUEST_NULL;
  if (!ready.empty())
    complete_handle(call, chosen == MPI_UNDEFINED ? none : handles[chosen], status);
  return !ready.empty();
}

}  // namespace

Request Request::in_background_if_needed(const Call& call, std::span<const Stretch> bytes) {
  return {.background =
              Background::is_needed(call, bytes) ? std::make_unique<Background>(call) : nullptr};
}

int complete(const Call& call, Request request, MPI_Status* status) {
  call.wait_until(request.is_ready, request.note);
  const MPI_Status result = request.finish(call, request.accessor(call));
  if (request.background) request.background->join(call);
  if (status) call.give(status, result);
  call.note_change();
  return MPI_SUCCESS;
}

int give_request(const Call& call, Request request, MPI_Request* out) {
  request.call_name = call.name;
  request.start = call.host.where();
  call.give(out, call.process.state<Requests>().add(std::move(request)));
  return MPI_SUCCESS;
}

void require_no_requests(const Call& call) {
  const auto open = call.process.state<Requests>().all();
  if (!open.empty())
    call.fail(fmt::format("is called with an {} that no wait or test has completed",
                          open.front().call_name),
              "never-completed", open.front().start);
}

FENCELINE_EXPORT int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  const Call call(__func__);
  return complete_all(call, request_list(call, request, 1), status);
}

FENCELINE_EXPORT int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const Call call(__func__);
  return complete_all(call, request_list(call, requests, count), statuses);
}

FENCELINE_EXPORT int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const Call call(__func__);
  const std::span<MPI_Request> handles = request_list(call, requests, count);
  const auto first = std::ranges::find_if(handles, std::identity());
  if (first != handles.end())
    call.wait_until([&] { return !ready_among(call, handles).empty(); },
                    request_of(call, *first).note);
  complete_any(call, handles, index, status);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  const Call call(__func__);
  return test_all(call, request_list(call, request, 1), flag, status);
}

FENCELINE_EXPORT int MPI_Testall(int count, MPI_Request* requests, int* flag,
                                 MPI_Status* statuses) {
  const Call call(__func__);
  return test_all(call, request_list(call, requests, count), flag, statuses);
}

FENCELINE_EXPORT int MPI_Testany(int count, MPI_Request* requests, int* index, int* flag,
                                 MPI_Status* status) {
  const Call call(__func__);
  const std::span<MPI_Request> handles = request_list(call, requests, count);
  call.give(index, MPI_UNDEFINED);
  call.give(flag, !is_late(call, handles) && complete_any(call, handles, index, status));
  return MPI_SUCCESS;
}

// Only a later reply can tell the program that the buffer is free, and which one is not followed.
FENCELINE_EXPORT int MPI_Request_free(MPI_Request* handle) {
  const Call call(__func__);
  const Request& request = request_of(call, request_list(call, handle, 1).front());
  if (!request.only_sends || request.background)
    call.refuse("of anything but a send from ordinary host memory");
  call.free(call.process.state<Requests>(), handle, "a request");
  return MPI_SUCCESS;
}

}  // namespace fenceline::mpi
