// The start and the end of MPI, and what it tells about itself.
#include <fmt/format.h>
#include <unistd.h>

#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/mpi/collectives.h"
#include "sim/runtime/mpi/requests.h"
#include "sim/runtime/mpi/windows.h"

using namespace fenceline;
using mpi::kQuery;
using mpi::Rank;

namespace {

struct Hints {};

int initialize(const LibraryCall& call, int level) {
  Rank& own = mpi::rank_of(call);
  call.require(own.phase == Rank::Phase::kBefore, "is called a second time");
  own.phase = Rank::Phase::kRunning;
  own.thread_level = level;
  own.main_thread = call.host.id;
  own.process = &call.process;
  call.process.is_rank = true;
  call.process.at_exit([&own] {
    if (own.phase == Rank::Phase::kFinalized) return;
    own.process->stop({.kind = Diagnostic::Kind::kProgramFailed,
                       .what = own.process->name() + " exited without calling MPI_Finalize",
                       .where = own.process->machine().running()});
  });
  return MPI_SUCCESS;
}

int give_text(const LibraryCall& call, char* out, int* length, const std::string& text) {
  call.give_bytes(out, text.c_str(), text.size() + 1);
  call.give(length, text.size());
  return MPI_SUCCESS;
}

}  // namespace

FENCELINE_EXPORT int MPI_Init(int* /*count*/, char*** /*arguments*/) {
  return initialize({__func__, LibraryCall::Kind::kWork}, MPI_THREAD_SINGLE);
}

FENCELINE_EXPORT int MPI_Init_thread(int* /*count*/, char*** /*arguments*/, int level,
                                     int* provided) {
  const LibraryCall call(__func__, LibraryCall::Kind::kWork);
  call.give(provided, level);
  return initialize(call, level);
}

FENCELINE_EXPORT int MPI_Initialized(int* flag) {
  const LibraryCall call(__func__, kQuery);
  call.give(flag, mpi::rank_of(call).phase != Rank::Phase::kBefore);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Finalized(int* flag) {
  const LibraryCall call(__func__, kQuery);
  call.give(flag, mpi::rank_of(call).phase == Rank::Phase::kFinalized);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Query_thread(int* level) {
  const mpi::Call call(__func__, kQuery);
  call.give(level, call.own.thread_level);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Finalize() {
  const mpi::Call call(__func__);
  mpi::require_no_requests(call);
  // Other ranks may still reach into a window that has not been freed.
  mpi::meet(call, call.own.world, {.is_barrier = mpi::check_windows_left(call)});
  call.own.phase = Rank::Phase::kFinalized;
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Abort(MPI_Comm /*communicator*/, int code) {
  Process& process = *Process::current();
  process.stop({.kind = Diagnostic::Kind::kProgramFailed,
                .what = fmt::format("{} called MPI_Abort with code {}", process.name(), code),
                .where = process.machine().running()});
}

FENCELINE_EXPORT int MPI_Get_version(int* major, int* minor) {
  const LibraryCall call(__func__, kQuery);
  call.give(major, MPI_VERSION);
  call.give(minor, MPI_SUBVERSION);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Get_library_version(char* text, int* length) {
  return give_text({__func__, kQuery}, text, length, "Fenceline");
}

FENCELINE_EXPORT int MPI_Get_processor_name(char* text, int* length) {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  gethostname(name.data(), name.size() - 1);
  return give_text({__func__, kQuery}, text, length, name.data());
}

FENCELINE_EXPORT int MPI_Error_string(int code, char* text, int* length) {
  return give_text({__func__, kQuery}, text, length,
                   code == MPI_SUCCESS ? "no error" : fmt::format("MPI error {}", code));
}

FENCELINE_EXPORT double MPI_Wtick() { return 1e-9; }

FENCELINE_EXPORT double MPI_Wtime() { return seconds_now(); }

FENCELINE_EXPORT int MPI_Alloc_mem(MPI_Aint size, MPI_Info /*hints*/, void* out) {
  const mpi::Call call(__func__, kQuery);
  call.require(size >= 0, "is given a negative size");
  call.give(static_cast<void**>(out), std::malloc(size));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Free_mem(void* memory) {
  std::free(memory);
  return MPI_SUCCESS;
}

// The standard lets every hint be ignored.
FENCELINE_EXPORT int MPI_Info_create(MPI_Info* hints) {
  const mpi::Call call(__func__, kQuery);
  call.give(hints, call.process.state<Handles<MPI_Info, Hints>>().add({}));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Info_set(MPI_Info hints, const char* /*key*/, const char* /*value*/) {
  const mpi::Call call(__func__, kQuery);
  call.find(call.process.state<Handles<MPI_Info, Hints>>(), hints, "an MPI_Info");
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Info_free(MPI_Info* hints) {
  const mpi::Call call(__func__, kQuery);
  call.free(call.process.state<Handles<MPI_Info, Hints>>(), hints, "an MPI_Info");
  return MPI_SUCCESS;
}
