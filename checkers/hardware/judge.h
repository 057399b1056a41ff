// Judges every instance of every race by what an MI300X does.
#pragma once

#include "checkers/hardware/packets.h"
#include "checkers/hardware/touches.h"
#include "checkers/hardware/views.h"
#include "checkers/races/shadow/cells.h"
#include "sim/model/observer.h"

namespace fenceline {

class HardwareJudge final : public Observer {
 public:
  // The worst of the instances between an earlier and a later site.
  struct Outcome {
    Ruling ruling;
    bool first_writes = false;
    bool second_writes = false;
    std::optional<StaleRead> stale;
    std::pair<SiteId, SiteId> reported;  // What the race detector said of the same later access.
  };
  using Outcomes = std::map<std::pair<SiteId, SiteId>, Outcome>;

  HardwareJudge(const SiteTable& sites, const ThreadRegistry& registry)
      : sites_(sites), registry_(registry), views_(sites, registry), rules_(sites, registry) {}

  // Of the access, or the end of a region, that it is about to be told of.
  void note_race(const Race& race) { races_.push_back(race); }

  void on_access(const Access& access) override;
  void on_host_atomic(const Access& access) override;
  void on_region_destroyed(const Region& region, const Thread* by) override;
  void on_region_settled(const Region& region) override { forget(region); }
  void on_stray_access(const StrayAccess& access) override;
  void on_wait(const Group& group, const LanesAt& lanes) override { views_.wait(group, lanes); }
  void on_vote(const LanesAt& lanes, LaneMask votes) override { packets_.vote(lanes, votes); }
  void on_fence(const Group& group, const LanesAt& lanes) override { views_.fence(group, lanes); }
  void on_barrier(const Group& group, std::span<const LanesAt> arrivals) override {
    views_.barrier(group, arrivals);
  }
  void on_activity_started(ActivityId activity, const VectorClock& start) override {
    views_.start(activity, start.before);
  }
  void on_activity_follows(ActivityId activity, const VectorClock& known) override {
    views_.start(activity, known.before);
  }
  void on_activity_ended(ActivityId activity) override { views_.end(activity); }
  void on_run_ended() override;

  // Told of a race that nothing orders, between two sites at which another has held.
  std::function<void(const Region&, const Race&)> on_worse_instance;

  // If so, no later instance changes that.
  bool can_fail(SiteId first, SiteId second) const;

  // These three hold once the run has ended.
  const Outcomes& races() const { return races_judged_; }
  const Outcomes& frees() const { return frees_judged_; }
  bool has_given_up() const { return effort_ > kMostEffort || kept_ > kMostKept; }

 private:
  static constexpr uint64_t kMostEffort = 400'000'000;  // In touches looked at.
  static constexpr uint64_t kMostKept = 8'000'000;

  struct Pair {
    Touch first;
    Touch second;
    std::pair<SiteId, SiteId> reported;
    uint64_t line = 0;
  };
  struct Watched {
    Region region;
    std::unordered_map<uint64_t, CacheLine> lines;
    std::vector<Pair> cold;  // They hold if their line is.
  };

  bool is_in_kernel(WaveId wave) const { return registry_.activity_of(group_of(wave)).kernel; }
  bool is_formal_race(const Touch& earlier, const Touch& later, Thread thread) const;
  static void note(Outcomes& outcomes, const Pair& pair, const Ruling& ruling);
  Ruling judge(Watched& watched, const Pair& pair, bool stores_equal);
  void offer_as_example(const Pair& pair, const Region& region) const;
  // Whether the access races with a write at that site whose value has gone.
  bool is_overwritten(SiteId earlier) const;
  void judge_line(Watched& watched, uint64_t index, const Touch& own, const Access& access);
  void judge_outside_kernels(Watched& watched, const Touch& own, const Access& access);
  void record(CacheLine& line, const Touch& own, const Access& access);
  void visit_line(Watched& watched, uint64_t index, const Touch& own, const Access& access);
  void settle_cold(Watched& watched);
  void settle_unordered();
  void forget(const Region& region);

  const SiteTable& sites_;
  const ThreadRegistry& registry_;
  Views views_;
  Rules rules_;
  Packets packets_;
  std::vector<Race> races_;
  std::unordered_map<RegionId, Watched> regions_;
  std::vector<Pair> unordered_;     // Unless their lanes have only run ahead of a wait.
  std::vector<SiteId> kept_sites_;  // In `judge_line`.
  Outcomes races_judged_;
  Outcomes frees_judged_;
  bool has_used_freed_ = false;
  uint64_t effort_ = 0;
  uint64_t kept_ = 0;
};

}  // namespace fenceline
