// How a team shares out loops and blocks. None of that orders memory.
#include "sim/runtime/openmp/teams.h"
#include "sim/runtime/process.h"

namespace fenceline::openmp {
namespace {

// Clang's numbers for schedules, and the bits that modify them.
constexpr int32_t kStaticInChunks = 33;
constexpr int32_t kStaticInSimdChunks = 45;
constexpr int32_t kFirstOrdered = 64;
constexpr int32_t kModifiers = 3 << 29;

template <class Index>
uint64_t iterations(Index first, Index last, int64_t step) {
  using Distance = std::make_unsigned_t<Index>;
  if (step > 0 ? last < first : first < last) return 0;
  return static_cast<Distance>(step > 0 ? last - first : first - last) /
             static_cast<uint64_t>(std::abs(step)) +
         1;
}

template <class Index, class Step>
void share_statically(int32_t schedule, int32_t* is_last, Index* first, Index* last, Step* stride,
                      Step step, Step chunk) {
  const uint64_t count = iterations(*first, *last, step);
  const uint64_t threads = member().team->size;
  const uint64_t own = member().number;
  uint64_t before = own * (count / threads) + std::min(own, count % threads);
  uint64_t size = count / threads + (own < count % threads ? 1 : 0);
  *is_last = size != 0 && before + size == count;
  *stride = static_cast<Step>(count * step);
  schedule &= ~kModifiers;
  if (schedule == kStaticInChunks || schedule == kStaticInSimdChunks) {
    size = std::clamp<uint64_t>(std::max<Step>(chunk, 1), 1, std::max<uint64_t>(count, 1));
    before = own * size;
    *is_last = own == (count - 1) / size % threads;
    *stride = static_cast<Step>(size * threads * step);
  }
  *first = static_cast<Index>(*first + before * step);
  *last = static_cast<Index>(*first + (size - 1) * step);
}

// Which thread comes first is a choice of the schedule.
Worksharing& construct() {
  Team& team = *member().team;
  if (team.size > 1) HostCall(*current_machine(), &team.constructs);
  return team.constructs[member().constructs];
}

void leave_construct(Worksharing& shared) {
  Member& own = member();
  if (++shared.finished == own.team->size) own.team->constructs.erase(own.constructs);
  ++own.constructs;
}

template <class Index>
void begin_loop(int32_t schedule, Index first, Index last, int64_t step, int64_t chunk) {
  if ((schedule & ~kModifiers) >= kFirstOrdered)
    Process::current()->refuse("an ordered OpenMP loop");
  member().loop = {static_cast<uint64_t>(first), step, iterations(first, last, step),
                   static_cast<uint64_t>(std::max<int64_t>(chunk, 1))};
}

template <class Index, class Step>
int32_t next_chunk(int32_t* is_last, Index* first, Index* last, Step* stride) {
  const DynamicLoop& loop = member().loop;
  Worksharing& shared = construct();
  const uint64_t size = std::min(loop.chunk, loop.count - shared.taken);
  if (size == 0) {
    leave_construct(shared);
    return 0;
  }
  *first = static_cast<Index>(loop.first + shared.taken * loop.step);
  *last = static_cast<Index>(*first + (size - 1) * loop.step);
  *stride = static_cast<Step>(loop.step);
  shared.taken += size;
  *is_last = shared.taken == loop.count;
  return 1;
}

}  // namespace

#define FENCELINE_LOOPS(suffix, Index, Step)                                                    \
  FENCELINE_EXPORT void fenceline_kmpc_for_static_init_##suffix(                                \
      void*, int32_t, int32_t schedule, int32_t* is_last, std::add_pointer_t<Index> first,      \
      std::add_pointer_t<Index> last, std::add_pointer_t<Step> stride, Step step, Step chunk) { \
    share_statically(schedule, is_last, first, last, stride, step, chunk);                      \
  }                                                                                             \
  FENCELINE_EXPORT void fenceline_kmpc_dispatch_init_##suffix(                                  \
      void*, int32_t, int32_t schedule, Index first, Index last, Step step, Step chunk) {       \
    begin_loop(schedule, first, last, step, chunk);                                             \
  }                                                                                             \
  FENCELINE_EXPORT int32_t fenceline_kmpc_dispatch_next_##suffix(                               \
      void*, int32_t, int32_t* is_last, std::add_pointer_t<Index> first,                        \
      std::add_pointer_t<Index> last, std::add_pointer_t<Step> stride) {                        \
    return next_chunk(is_last, first, last, stride);                                            \
  }
FENCELINE_LOOPS(4, int32_t, int32_t)
FENCELINE_LOOPS(4u, uint32_t, int32_t)
FENCELINE_LOOPS(8, int64_t, int64_t)
FENCELINE_LOOPS(8u, uint64_t, int64_t)
#undef FENCELINE_LOOPS

FENCELINE_EXPORT void fenceline_kmpc_for_static_fini(void* /*place*/, int32_t /*thread*/) {}
FENCELINE_EXPORT void fenceline_kmpc_dispatch_deinit(void* /*place*/, int32_t /*thread*/) {}

FENCELINE_EXPORT int32_t fenceline_kmpc_master(void* /*place*/, int32_t /*thread*/) {
  return member().number == 0;
}
FENCELINE_EXPORT void fenceline_kmpc_end_master(void* /*place*/, int32_t /*thread*/) {}

FENCELINE_EXPORT int32_t fenceline_kmpc_masked(void* /*place*/, int32_t /*thread*/,
                                               int32_t chosen) {
  return std::cmp_equal(member().number, chosen);
}
FENCELINE_EXPORT void fenceline_kmpc_end_masked(void* /*place*/, int32_t /*thread*/) {}

FENCELINE_EXPORT int32_t fenceline_kmpc_single(void* /*place*/, int32_t /*thread*/) {
  Worksharing& shared = construct();
  const bool is_first = shared.finished == 0;
  leave_construct(shared);
  return is_first;
}
FENCELINE_EXPORT void fenceline_kmpc_end_single(void* /*place*/, int32_t /*thread*/) {}

FENCELINE_EXPORT void fenceline_kmpc_copyprivate(void* /*place*/, int32_t /*thread*/,
                                                 size_t /*size*/, void* own,
                                                 void (*copy)(void* to, void* from),
                                                 int32_t has_values) {
  if (has_values != 0) member().team->broadcast = own;
  barrier();
  if (has_values == 0) copy(own, member().team->broadcast);
  barrier();
}

}  // namespace fenceline::openmp
