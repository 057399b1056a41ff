#include "checkers/causes/python_words.h"

#include <algorithm>
#include <array>

namespace fenceline {
namespace {

using Words = std::pair<std::string_view, std::string_view>;

constexpr auto kKernelWords = std::to_array<Words>({
    {"__syncthreads() or a fence", "tl.debug_barrier()"},
    {"__syncthreads()", "tl.debug_barrier()"},
    {"__ATOMIC_RELEASE", R"(sem="release")"},
    {"__ATOMIC_ACQUIRE", R"(sem="acquire")"},
    {"__ATOMIC_ACQ_REL", R"(sem="acq_rel")"},
    {"at system scope", R"(with scope="sys")"},
    {"at agent scope", R"(with scope="gpu")"},
    {"system scope", R"(scope="sys")"},
    {"agent scope", R"(scope="gpu")"},
    {"atomicAdd", "tl.atomic_add"},
});

constexpr auto kHostWords = std::to_array<Words>({
    {"record an event after the first and call hipStreamWaitEvent before the second",
     "let the second wait for the first: with wait_stream, or wait() for an async_op; and if a "
     "tensor's memory has been reused, call record_stream"},
    {"record a system-scope event after the first and call hipStreamWaitEvent before the second",
     "let the second stream wait for the first with wait_stream"},
    {"as at MPI_Barrier", "as with torch.cuda.synchronize() and dist.barrier()"},
    {"call hipSetDevice for it first", "pass it to torch.cuda.synchronize"},
    {"write or hipMemset it first", "write it first, or make it with torch.zeros"},
});

void translate(Finding& finding, std::span<const Words> table) {
  for (std::string& fix : finding.fixes) {
    for (const auto& [hip, python] : table) {
      if (const size_t at = fix.find(hip); at != std::string::npos)
        fix.replace(at, hip.size(), python);
    }
  }
}

}  // namespace

void advise_in_python(Finding& finding) {
  const auto has_python = [&](bool in_kernel) {
    return std::ranges::any_of(finding.locations, [&](const Location& one) {
      return in_kernel == (one.actor && one.actor->kind == ActivityKind::kKernel) &&
             std::ranges::any_of(one.stack, &Frame::is_python);
    });
  };
  if (has_python(false)) translate(finding, kHostWords);
  if (!has_python(true)) return;
  for (std::string& fix : finding.fixes) {
    if (fix.find("compare-and-swap") != std::string::npos && fix.ends_with("system scope"))
      fix += "; Triton 3.6 ignores that for tl.atomic_cas, so use tl.atomic_xchg or tl.atomic_add";
  }
  translate(finding, kKernelWords);
}

}  // namespace fenceline
