#include "checkers/causes/python_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fenceline {
namespace {

using Words = std::pair<std::string_view, std::string_view>;

constexpr auto kKernelWords = std::to_array<Words>({
    {"__syncthreads() or a fence", "tl.debug_barrier()"},
    {"__syncthreads()", "tl.debug_barrier()"},
    {"atomicAdd", "tl.atomic_add"},
    {"shmem::fence", "fence()"},
    {"shmem::quiet", "quiet()"},
    {"shmem::signal_op", "putmem_signal_block"},
    {"a release atomic and poll it with an acquire atomic",
     R"(tl.atomic_xchg(flag, value, sem="release") and poll it with tl.atomic_add(flag, 0, )"
     R"(sem="acquire"), both with scope="sys" between GPUs)"},
    {"write or hipMemset it first", "write it first, or make it with torch.zeros"},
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

bool is_in_kernel(const Location& one) {
  return one.actor && one.actor->kind == ActivityKind::kKernel;
}

void add_remarks(const SiteTable& sites, Finding& finding) {
  const size_t notes = finding.notes.size();
  for (uint32_t number = 1; number < sites.size(); ++number) {
    const SiteId id{number};
    if (sites[id].op != Op::kRemark) continue;
    const Frame frame = sites.stack(id).front();
    const std::string note = fmt::format("{}: {}", Describer::line_of(frame), sites[id].text);
    const auto is_there = [&](const Location& one) {
      return is_in_kernel(one) && one.actor->kernel == frame.function;
    };
    if (std::ranges::any_of(finding.locations, is_there) &&
        std::ranges::count(finding.notes, note) == 0)
      finding.notes.push_back(note);
  }
  if (finding.notes.size() != notes && finding.cause != causes::kPlainFlag) {
    finding.fixes.emplace(finding.fixes.begin(),
                          R"(if that load waits for a flag, poll with tl.atomic_add(flag, 0, )"
                          R"(sem="acquire"), with scope="sys" between GPUs)");
  }
}

// One rank prepares its tensor while another's kernel may already be using it.
void advise_on_zeroing(Finding& finding) {
  const auto zeroes = [](const Frame& frame) {
    return frame.text.find("zeros") != std::string::npos ||
           frame.text.find("zero_(") != std::string::npos;
  };
  for (const Location& write : finding.locations) {
    const auto frame = std::find_if(write.stack.rbegin(), write.stack.rend(), zeroes);
    if (write.role != roles::kWrite || is_in_kernel(write) || frame == write.stack.rend() ||
        std::ranges::none_of(finding.locations, [&](const Location& one) {
          return one.is_access() && is_in_kernel(one) && one.actor->rank != write.actor->rank;
        }))
      continue;
    finding.fixes = {fmt::format(
        "put a barrier of all ranks between the zeroing at {} and the other rank's kernel: "
        "Iris's barrier(), or torch.cuda.synchronize() and dist.barrier()",
        Describer::line_of(*frame))};
  }
}

}  // namespace

void advise_in_python(const SiteTable& sites, Finding& finding) {
  const auto has_python = [&](bool in_kernel) {
    return std::ranges::any_of(finding.locations, [&](const Location& one) {
      return in_kernel == is_in_kernel(one) && std::ranges::any_of(one.stack, &Frame::is_python);
    });
  };
  if (has_python(false)) {
    translate(finding, kHostWords);
    if (finding.kind == Kind::kRace && finding.changes.empty()) advise_on_zeroing(finding);
  }
  if (!has_python(true)) return;
  translate(finding, kKernelWords);
  if (finding.kind == Kind::kRace || finding.kind == Kind::kDeadlock) add_remarks(sites, finding);
}

std::string triton_words_for(const Site& site, const Change& change, const std::string& line) {
  constexpr std::array kOrders{"relaxed", "acquire", "release", "acq_rel", "acq_rel"};
  constexpr std::array kScopes{"cta", "cta", "cta", "gpu", "sys"};
  // A compare-and-swap that fails acquires if one that succeeds does.
  Order order = change.order.value_or(site.order);
  if (change.failure_order && order != Order::kAcquire)
    order = order == Order::kRelaxed ? Order::kAcquire : Order::kAcqRel;
  const Scope scope = change.scope.value_or(site.scope);
  const std::string sem = fmt::format(R"(sem="{}")", kOrders[raw(order)]);
  const std::string wide = fmt::format(R"(scope="{}")", kScopes[raw(scope)]);
  if (site.is_volatile) {
    return fmt::format(
        "replace the volatile {} at {} with {}, {}, {})", name(site.op), line,
        site.op == Op::kLoad ? "tl.atomic_add(flag, 0" : "tl.atomic_xchg(flag, value", sem, wide);
  }
  if (site.op == Op::kCas && scope == Scope::kSystem) {
    return fmt::format(
        "Triton 3.6 gives tl.atomic_cas agent scope whatever is asked, so at {} use "
        "atomic_xchg to set a flag or take a lock, or atomic_add of 0 to poll, with {} and {}",
        line, sem, wide);
  }
  const bool both = order != site.order && change.scope;
  return fmt::format("give the atomic at {} {}{}{}", line, order != site.order ? sem : "",
                     both ? " and " : "", change.scope ? wide : "");
}

}  // namespace fenceline
