#include <algorithm>
#include <utility>

#include "../../device/host/rank.h"
#include "../../device/host/state.h"
#include "../untyped_plan.h"

namespace fenceline::kernels::detail {
namespace {

using device::Caller;
using device::check;
using std::to_string;

// The world's stream for second stages. Programs number theirs from 0.
constexpr int kSideStream = -1;

// So close to wrapping around that every plan does in its first two calls, and not in its
// 2^64th.
constexpr uint64_t kFirstCount = UINT64_MAX - 1;

bool is_capturing(hipStream_t stream, Caller caller) {
  hipStreamCaptureStatus status{};
  check(hipStreamIsCapturing(stream, &status), caller);
  return status != hipStreamCaptureStatusNone;
}

std::string shape(int rows, int columns) { return to_string(rows) + " x " + to_string(columns); }

uintptr_t address_of(const Matrix& matrix) { return reinterpret_cast<uintptr_t>(matrix.data); }

size_t extent(const Matrix& matrix) {
  return ((matrix.rows - 1) * matrix.stride + matrix.columns) * matrix.element_bytes;
}

bool overlap(const Matrix& a, const Matrix& b) {
  return address_of(a) < address_of(b) + extent(b) && address_of(b) < address_of(a) + extent(a);
}

void enqueue_zeroing(const Matrix& matrix, hipStream_t stream, Caller caller) {
  void* const data = const_cast<void*>(matrix.data);
  check(matrix.stride == matrix.columns
            ? hipMemsetAsync(data, 0, extent(matrix), stream)
            : hipMemset2DAsync(data, matrix.stride * matrix.element_bytes, 0,
                               matrix.columns * matrix.element_bytes, matrix.rows, stream),
        caller);
}

}  // namespace

UntypedPlan::UntypedPlan(const device::Group& group, const std::function<Recipe()>& make_recipe,
                         const std::type_info& type, Caller caller)
    : group_(group), world_(group.world()), recipe_(prepare(make_recipe, caller)) {
  recipe_.context.heap = group.heap();
  // Ranks that share a GPU make their streams before any of them has a kernel that waits.
  if (recipe_.stages_overlap) (void)world_.stream(kSideStream);
  in_every_group([&] { require_agreement(type, caller); }, caller);
  allocate(caller);
  name_ = device::detail::state_of(world_).plans++ * device::kMaxRanks +
          group.rank_in_world(Rank(0)).index();
  if (!recipe_.stages_overlap) return;
  for (hipEvent_t* event : {&fork_, &join_})
    check(hipEventCreateWithFlags(event, hipEventDisableTiming), caller);
}

UntypedPlan::~UntypedPlan() {
  for (hipEvent_t event : {fork_, join_}) {
    if (event) (void)hipEventDestroy(event);
  }
}

Recipe UntypedPlan::prepare(const std::function<Recipe()>& make_recipe, Caller caller) {
  std::optional<Recipe> recipe;
  in_every_group(
      [&] {
        launches_ = size_launches(recipe.emplace(make_recipe()),
                                  device::detail::state_of(world_).ranks_per_gpu);
      },
      caller);
  return std::move(recipe).value();
}

// If it throws in one group it does in all, or the others would go on to allocate alone.
void UntypedPlan::in_every_group(const std::function<void()>& step, Caller caller) const {
  if (group_.size() == world_.size()) return step();
  const std::string own = device::detail::failure_of(step);
  const std::vector<std::string> all = world_.gather(own, caller);
  if (!own.empty()) throw device::Error(own);
  for (size_t rank = 0; rank < all.size(); ++rank) {
    if (!all[rank].empty()) throw device::Error("on rank " + to_string(rank) + ", " + all[rank]);
  }
}

// Ranks that differ in any of this would wait for signals that never come.
void UntypedPlan::require_agreement(const std::type_info& type, Caller caller) {
  const Context& context = recipe_.context;
  const Config& config = recipe_.config;
  std::string own = recipe_.name + " (" + recipe_.choices + ") of " + shape(context.m, context.n);
  if (context.k != 0) own += " x " + to_string(context.k);
  own += " " + device::detail::name_of(type) + ", with tiles " +
         shape(config.tile_m, config.tile_n) + " x " + to_string(config.tile_k);
  for (const auto& [name, value] :
       {std::pair{"comm_workgroups", config.comm_workgroups},
        {"gemm_workgroups", context.k == 0 ? 0 : context.gemm_workgroups},
        {"swizzle", config.swizzle},
        {"xcds", config.xcds},
        {"threads", config.threads}}) {
    own += std::string(", ") + name + " " + to_string(value);
  }
  group_.agree("plans " + own, caller);
}

// The heap is symmetric across groups too.
size_t UntypedPlan::most_of(size_t count, Caller caller) const {
  return group_.size() == world_.size() ? count : std::ranges::max(world_.gather(count, caller));
}

void UntypedPlan::allocate(Caller caller) {
  Context& context = recipe_.context;
  const size_t barriers =
      2 * static_cast<size_t>(std::ranges::max(launches_, {}, &Launch::workgroups).workgroups);
  size_t counts = barriers;
  for (const Launch& launch : launches_) counts += launch.workgroups;
  const size_t words = counts + recipe_.flags;
  // The table of the group's heaps comes last, so that the plan may outlive the group.
  const auto word = [&](size_t i) -> uint64_t {
    if (i < words) return i >= counts && recipe_.flags_are_locks ? 0 : kFirstCount;
    const Rank member = group_.rank_in_world(Rank(static_cast<int>((i - words) % group_.size())));
    return reinterpret_cast<uintptr_t>(device::detail::state_of(world_).bases[member.index()]);
  };
  context.barriers =
      world_.generate<uint64_t>(most_of(words + group_.size(), caller), word, caller);
  context.due = context.barriers + barriers;
  context.flags = context.barriers + counts;
  context.heap.layout.bases = reinterpret_cast<char* const*>(context.barriers + words);

  context.scratch_stride = recipe_.scratch_stride();
  const size_t bytes = most_of(recipe_.scratch_bytes(), caller);
  if (bytes == 0) return;
  try {
    context.scratch = world_.empty<char>(bytes, caller);
  } catch (const device::Error&) {
    free(caller);
    throw;
  }
}

void UntypedPlan::free(Caller caller) {
  world_.free(std::exchange(recipe_.context.barriers, nullptr), caller);
  world_.free(std::exchange(recipe_.context.scratch, nullptr), caller);
}

void UntypedPlan::check_matrix(const Matrix& matrix, const Operand& operand, Caller caller) const {
  const auto refuse = [&](const std::string& why) {
    recipe_.refuse(std::string(matrix.name) + " at " + device::detail::place_of(caller) + " " +
                   why);
  };
  if (matrix.rows != operand.rows || matrix.columns != operand.columns) {
    refuse("is " + shape(matrix.rows, matrix.columns) + ", and rank " +
           to_string(group_.rank().index()) + " needs " + shape(operand.rows, operand.columns));
  }
  if (!matrix.data) refuse("is null");
  if (matrix.stride < matrix.columns) refuse("has a stride below its width");
  const Heap::Layout& heap = world_.heap().layout;
  if (operand.symmetric && address_of(matrix) - heap.own >= heap.bytes) {
    refuse("is not in the symmetric heap, and peers access it in this variant");
  }
}

void UntypedPlan::launch(size_t stage, hipStream_t stream, Context& job, Caller caller) const {
  const Launch& launch = launches_[stage];
  job.due = recipe_.context.due + (stage == 0 ? 0 : launches_[0].workgroups);
  void* argument = &job;
  world_.dawdle();
  check(hipLaunchKernel(launch.kernel, dim3(launch.workgroups), dim3(recipe_.config.threads),
                        &argument, launch.lds_bytes, stream),
        caller);
}

void UntypedPlan::check_matrices(const std::vector<Matrix>& matrices, Caller caller) const {
  const std::string place = device::detail::place_of(caller);
  uint32_t digest = 0;
  for (size_t i = 0; i < matrices.size(); ++i) {
    const Matrix& matrix = matrices[i];
    check_matrix(matrix, recipe_.operands[i], caller);
    if (!recipe_.operands[i].symmetric) continue;
    for (const uint64_t value :
         {address_of(matrix) - world_.heap().layout.own, static_cast<uint64_t>(matrix.stride)}) {
      digest = device::random_value<uint32_t>(value, digest, 0, UINT32_MAX);
    }
  }
  for (const Matrix& written : matrices) {
    for (const Matrix& other : matrices) {
      if (!written.is_written || &other == &written || !overlap(written, other)) continue;
      recipe_.refuse(written.name + (" at " + place) + " overlaps " + other.name +
                     ", or one has rows between the other's");
    }
  }
  const auto call = device::random_value<uint64_t>(name_, enqueued_, 0, UINT64_MAX);
  if (!device::detail::state_of(world_).rendezvous.ledger().agrees(call, digest)) {
    recipe_.refuse("a symmetric matrix at " + place +
                   " has another place in the heap, or another stride, than on another rank, or "
                   "the ranks capture its calls in different orders");
  }
}

void UntypedPlan::enqueue(hipStream_t stream, Context& job, const std::type_info& operands,
                          const std::vector<Matrix>& matrices, Caller caller) {
  if (!recipe_.context.barriers) recipe_.refuse("its plan has been freed");
  if (operands != *recipe_.stages.front().operands || matrices.size() != recipe_.operands.size())
    recipe_.refuse("run at " + device::detail::place_of(caller) + " needs " + recipe_.takes);
  check_matrices(matrices, caller);
  ++enqueued_;
  job = recipe_.context;
  if (recipe_.zeroes_output) enqueue_zeroing(matrices.back(), stream, caller);
  // A graph may run its branches one after the other, in any order.
  if (!recipe_.stages_overlap || is_capturing(stream, caller)) {
    for (size_t stage = 0; stage < launches_.size(); ++stage) launch(stage, stream, job, caller);
    return;
  }
  // The producer never waits and goes first, so it does no harm if the two streams share a queue.
  hipStream_t side = world_.stream(kSideStream);
  check(hipEventRecord(fork_, stream), caller);
  launch(0, stream, job, caller);
  check(hipStreamWaitEvent(side, fork_, 0), caller);
  launch(1, side, job, caller);
  check(hipEventRecord(join_, side), caller);
  check(hipStreamWaitEvent(stream, join_, 0), caller);
}

}  // namespace fenceline::kernels::detail
