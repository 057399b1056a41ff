// Tells when more racing accesses can add nothing to any finding but its count.
#pragma once

#include "checkers/hardware/judge.h"
#include "checkers/races/races.h"

namespace fenceline {

// Nothing orders two workgroups of a kernel that has no atomics. So once its sites have all raced
// with each other on some bytes, across workgroups and with the worst verdict, those bytes are
// *settled*: the same sites can only repeat that there.
class SettledRaces {
 public:
  struct Calls {
    // The access is settled, and so are its site's others among that many bytes from its first.
    std::function<void(const Access& access, uint64_t size, bool only_if_equal)> on_settled;
    // An access might race in a new way with those that have been passed over.
    std::function<void()> on_doubt;
  };

  SettledRaces(Findings& findings, const RaceChecker& races, const HardwareJudge* judge,
               Calls calls)
      : findings_(findings), races_(races), judge_(judge), calls_(std::move(calls)) {}

  // Before the checkers see it. If this returns true, they need not.
  bool passes_over(const Access& access) {
    found_.clear();
    return has_settled_ && look_at(access);
  }
  // For accesses that they see in any case.
  void note_seen(const Access& access) {
    found_.clear();
    if (has_settled_) check_bystander(access);
  }
  // While they see it, and afterwards.
  void note_race(const Race& race) { found_.push_back(race); }
  void learn_from(const Access& access) {
    if (!found_.empty()) learn(access);
  }
  // Of accesses that the engine has passed over.
  void count(SiteId site, uint64_t accesses);
  // `by` frees it.
  void forget(const Region& region, const Thread* by);

 private:
  struct Racer {
    SiteId site;
    bool writes;
    LineBytes bytes = 0;  // Where it has come after an access of another workgroup.
  };
  struct Line {
    ActivityId launch{};
    std::vector<Racer> racers;
    uint32_t accesses = 0;
    LineBytes settled = 0;
    bool only_if_equal = false;          // For writes.
    bool is_shared = false;              // Another activity has raced there too.
    std::optional<GroupId> passed_over;  // The latest one, which may be of an earlier launch.
  };
  using Lines = std::map<std::pair<RegionId, uint64_t>, Line>;

  // With the accesses that have been passed over there.
  bool may_race_with(const Line& line, Thread thread) const;
  bool look_at(const Access& access);
  void check_bystander(const Access& access);
  void learn(const Access& access);
  void try_to_settle(Line& line, const Region& region, uint64_t index);

  Findings& findings_;
  const RaceChecker& races_;
  const HardwareJudge* judge_;
  Calls calls_;
  std::vector<Race> found_;
  Lines lines_;
  std::map<SiteId, SiteId> rivals_;  // For each site, one with which it races.
  uint64_t racing_accesses_ = 0;
  bool has_settled_ = false;
};

}  // namespace fenceline
