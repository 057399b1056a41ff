// The screen and the coalescer must change nothing but what observers see of accesses that race
// with nothing.
#include <rapidcheck.h>

#include <random>

#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

// Two arrays of three chunks each, and LDS. Programs are mostly free of races, and often only just.
class RandomProgram {
 public:
  static constexpr uint32_t kInts = 40'000;

  RandomProgram(Rig& rig, uint32_t seed) : rig_(rig), random_(seed) {
    for (size_t i = 0; i < arrays_.size(); ++i) {
      Allocation& allocation = rig.allocate(kInts);
      allocation.allocated_at = static_cast<SiteId>(1000 + i);
      allocation.coarse = below(3) != 0;
      arrays_[i] = Rig::ints(allocation);
    }
  }

  void run() {
    const std::array streams{&rig_.new_stream(), &rig_.new_stream()};
    for (uint32_t left = 1 + below(5); left > 0; --left) {
      const uint32_t own = below(3) / 2;
      Stream& stream = *streams[own];
      if (const auto& other = streams[1 - own]->last(); other && below(3) != 0)
        stream.enqueue(Marker{}, kNoSite, {{other}});
      if (below(4) != 0) {
        launch(stream);
      } else {
        const Fill fill{{std::bit_cast<uintptr_t>(some_place())}, {uint64_t{4} * (1 + below(300))}};
        stream.enqueue(fill, kNoSite);
      }
    }
    rig_.gpu().drain("drain");
  }

  std::vector<int> contents() const {
    std::vector<int> all;
    for (const int* array : arrays_) all.insert(all.end(), array, array + kInts);
    return all;
  }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  // The first and the second lie around the end of a chunk.
  int* some_place() { return arrays_[below(2)] + std::array{16'300, 16'301, 0, 33'000}[below(4)]; }

  void launch(Stream& stream) {
    const uint32_t threads = std::array{2U, 64U, 70U}[below(3)];
    Code code{plain([](const Running& at) {
                for (uint32_t i = at.thread(); i < Kernel::kSharedInts;
                     i += at.machine.port().workgroup->size[0])
                  at.store(at.shared(i), 0);
              }),
              syncthreads()};
    for (uint32_t left = 1 + below(4); left > 0; --left) {
      code.push_back(access(threads));
      if (below(2) == 0) code.push_back(syncthreads());
      if (below(8) == 0) code.push_back(some_lanes_synchronise());
    }
    // The last thread returns early.
    for (size_t i = below(6) == 0 ? 2 + below(3) : code.size(); i < code.size(); ++i)
      code[i].guard = [=](const Running& at) { return at.thread() != threads - 1; };
    rig_.launch(stream, std::move(code), 1 + below(3), threads);
  }

  Instruction some_lanes_synchronise() {
    const uint32_t period = 1 + below(3);
    return only_if([=](const Running& at) { return at.thread() % period == 0; },
                   atomic(Op::kRmw, Order::kAcqRel, *flag_, 1));
  }

  Instruction access(uint32_t threads) {
    int* const global = below(3) == 0 ? nullptr : some_place();
    const uint32_t step = below(8) == 0             ? 0
                          : global && below(4) == 0 ? std::array{2U, 3U, 16U}[below(3)]
                                                    : 1;
    const uint32_t shift = below(6) == 0 ? 1 : 0;
    const auto place = [=](const Running& at) {
      return global ? global + step * shift + step * (at.workgroup() * threads + at.thread())
                    : &at.shared(step * at.thread() + shift);
    };
    const size_t size = std::array{4, 4, 4, 4, 4, 1, 2, 8}[below(8)];
    const uint32_t kind = below(8);
    if (kind < 4) return plain([=](const Running& at) { at.read(place(at), size); });
    if (kind < 6) {
      return plain([=, value = uint64_t{random_()}](const Running& at) {
        at.write(place(at), size, &value);
      });
    }
    const Op op = below(5) == 0 ? Op::kLoad : Op::kRmw;
    return {{.op = op, .rmw = Rmw::kAdd, .size = sizeof(int), .result_ignored = op == Op::kRmw},
            [=](const Running& at) {
              at.lane.address = std::bit_cast<uintptr_t>(place(at));
              at.lane.value = 1;
            }};
  }

  Rig& rig_;
  std::mt19937 random_;
  std::array<int*, 2> arrays_{};
  int* flag_ = rig_.zeros(1);
};

struct Seen {
  std::set<std::pair<SiteId, SiteId>> races;
  std::vector<int> contents;
  uint64_t steps = 0;
  uint64_t work = 0;
  uint64_t accesses = 0;
  uint64_t coalesced = 0;
};

// Repeats the run after each doubt, as a check does.
Seen run_program(uint32_t seed, ScreenOptions screen) {
  while (true) {
    Rig rig({.gpus = 1, .compute_units = 2, .screen = screen}, seed % kSchedules);
    rig.repeats_after_race = true;
    RandomProgram program(rig, seed);
    if (rig.completes([&] { program.run(); }) && !rig.machine.memory().screen.doubt) {
      return {rig.races,
              program.contents(),
              rig.machine.scheduler().steps(),
              rig.machine.budget().work(),
              rig.seen_accesses,
              rig.coalesced_accesses};
    }
    screen.avoid(rig.machine.memory().screen.doubt.value());
  }
}

TEST(Screen, ChangesNoRaceValueOrStep) {
  uint64_t cases = 0;
  uint64_t racy = 0;
  uint64_t mostly_screened = 0;
  uint64_t coalesced = 0;
  EXPECT_TRUE(rc::check([&] {
    const uint32_t seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint32_t>());
    const Seen plain = run_program(seed, {.is_on = false});
    const Seen screened = run_program(seed, {.least_work = seed % 5 == 0 ? seed % 1000 : 0});
    RC_ASSERT(static_cast<bool>(screened.races == plain.races));
    RC_ASSERT(static_cast<bool>(screened.contents == plain.contents));
    RC_ASSERT(screened.steps == plain.steps);
    RC_ASSERT(screened.work == plain.work);
    ++cases;
    racy += plain.races.empty() ? 0 : 1;
    mostly_screened += screened.accesses < plain.accesses / 2 ? 1 : 0;
    coalesced += screened.coalesced != 0 ? 1 : 0;
  }));
  EXPECT_GT(coalesced, cases / 20);
  EXPECT_GT(racy, cases / 5);
  EXPECT_LT(racy, cases * 4 / 5);
  EXPECT_GT(mostly_screened, cases / 3);
}

}  // namespace
}  // namespace fenceline::test
