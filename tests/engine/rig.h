// A machine inside the test's own process.
#pragma once

#include <gtest/gtest.h>

#include <list>

#include "checkers/all_checkers.h"
#include "sim/schedule/seeded.h"
#include "tests/engine/kernel.h"

namespace fenceline::test {

// It hosts the machine, with one host thread, and keeps what the engine reports.
class Rig final : private HostProcess, private Observer {
 public:
  enum class Checks : uint8_t { kOwn, kAll };  // With kAll, it keeps nothing, and has `checkers`.

  // `schedule` is an index into the default mix.
  explicit Rig(MachineOptions options = {}, uint64_t schedule = 0, Checks checks = Checks::kOwn)
      : strategy_(make_strategy(schedule_at(schedule, 0, ""))),
        machine({sites_, registry_, *strategy_, observer_for(checks), port_}, std::move(options),
                kRange) {
    machine.start(*this);
    HostProcess& process = *this;
    for (const Device& gpu : machine.devices())
      contexts_.emplace_back(machine, process, machine.device(gpu.id));
  }

  GpuContext& gpu(uint32_t index = 0) { return contexts_[index]; }
  Stream& new_stream() { return gpu().add_stream(StreamKind::kNonBlocking, 0); }

  Allocation& allocate(uint64_t ints, bool zeroed = true) {
    return machine.allocate_or_stop({.initialized = zeroed, .size = ints * sizeof(int)});
  }
  static int* ints(const Allocation& allocation) { return std::bit_cast<int*>(allocation.base); }
  int* zeros(uint64_t count) { return ints(allocate(count)); }

  Kernel& kernel(Code code) { return kernels_.emplace_back(machine, sites_, std::move(code)); }
  std::shared_ptr<Completion> launch(Stream& stream, Code code, uint32_t workgroups = 1,
                                     uint32_t threads = 1) {
    return stream.enqueue(kernel(std::move(code)).call(workgroups, threads), kNoSite);
  }

  // Returns false if the engine has ended the run instead.
  bool completes(const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const RunEnded&) {
      return false;
    }
  }
  bool drains() {
    return completes([&] {
      for (GpuContext& context : contexts_) context.drain("drain");
    });
  }

  template <class Fact>
  const Fact& only_incident() const {
    EXPECT_EQ(incidents.size(), 1);
    return std::get<Fact>(incidents.at(0).fact);
  }

  bool repeats_after_race = false;  // The run then stops with a doubt, as that of a check does.

  std::vector<Incident> incidents;
  std::vector<StrayAccess::Why> strays;
  std::optional<Stall> stall;
  int unordered_reads = 0;  // Plain ones, which the latest plain write does not happen before.
  std::set<std::pair<SiteId, SiteId>> races;
  uint64_t seen_accesses = 0;
  uint64_t coalesced_accesses = 0;  // Those that have joined another.
  int run_ends = 0;

 private:
  struct RunEnded {};
  // The usual one is taken under AddressSanitizer.
  static constexpr AddressRange kRange{uintptr_t{0x2000} << 32, uintptr_t{1} << 36};

  Observer& observer_for(Checks checks) {
    if (checks == Checks::kOwn) return *this;
    return checkers.emplace(sites_, registry_, Detail::kBrief, [](const FindingKey&) {});
  }

  void pass_turn(const HostThread* /*self*/, Task& /*next*/) override { FAIL(); }
  void start_thread(void* (* /*routine*/)(void*), void* /*argument*/) override { FAIL(); }
  void end_run() override { throw RunEnded(); }

  void on_incident(const Incident& incident) override { incidents.push_back(incident); }
  void on_stray_access(const StrayAccess& access) override { strays.push_back(access.why); }
  void on_stall(const Stall& seen) override { stall = seen; }
  void on_run_ended() override { ++run_ends; }
  void on_region_created(const Region& region) override { detector_.create(region); }
  void on_access(const Access& access) override {
    ++seen_accesses;
    detector_.check(access);
    if (access.atomic) return;
    const uintptr_t address = access.region->base + access.offset;
    if (access.writes) {
      writes_[address] = access.thread.stamp();
    } else if (writes_.contains(address) && access.thread.unordered(writes_[address]) != 0) {
      ++unordered_reads;
    }
  }

  void on_wave_access(const WaveAccess& access) override {
    coalesced_accesses += access.lanes - 1;
    detector_.check(access);
  }

  RaceDetector detector_{[this](const Access& access, const Race& race) {
    races.insert(std::minmax(race.earlier.where.site, race.later.where.site));
    if (repeats_after_race) machine.memory().screen.note_race(*access.region);
  }};
  SiteTable sites_;
  ThreadRegistry registry_;
  abi::Port port_{};
  std::unique_ptr<Strategy> strategy_;
  std::map<uintptr_t, Stamp> writes_;
  std::list<Kernel> kernels_;

 public:
  std::optional<AllCheckers> checkers;
  Machine machine;

 private:
  std::deque<GpuContext> contexts_;
};

// Enough for each strategy to run in several variants.
constexpr uint64_t kSchedules = 24;

}  // namespace fenceline::test
