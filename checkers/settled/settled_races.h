// Keeps from the race detector and the judge those accesses that can only repeat what they have
// found.
#pragma once

#include "checkers/settled/known_races.h"
#include "checkers/settled/pages.h"
#include "checkers/settled/unmarked_uses.h"
#include "sim/abi/options.h"

namespace fenceline {

// It marks each access of a kernel that has no atomics, and so finds its races itself. The checkers
// get the first accesses to a few pages, in the hope that each kind of race shows there. Where they
// turn out to need a page that has been passed over, the run is repeated with that page *pinned*.
class SettledRaces {
 public:
  struct Calls {
    std::function<void(const Region&)> on_race;
    // Accesses like this one can come in a batch, if they lie between the two offsets.
    std::function<void(const Access&, uint64_t, uint64_t)> on_settled;
    // Pins would not do, so the run has to be repeated without this.
    std::function<void()> on_doubt;
  };

  SettledRaces(Findings& findings, RaceChecker& races, const HardwareJudge* judge,
               const ScreenOptions& options, Calls calls);

  // What the checkers must see of the access, if anything. `learn` follows.
  std::optional<Access> part_to_check(const Access& access);
  void learn() {
    for (const KnownRaces::Kind& kind : new_kinds_) known_.learn(kind);
    new_kinds_.clear();
  }
  void mark_all(const SettledBatch& batch);
  // `by` frees it.
  void forget(const Region& region, const Thread* by);
  void add_to_findings() { known_.add_to_findings(); }

  // For a rerun. Unless there are none, the findings may fall short.
  std::vector<Pin> pins_needed() const;

 private:
  using Page = MarkedPage;

  static constexpr uint64_t kPageBytes = Marks::kPageBytes;
  static constexpr uint8_t kPagesForUse = 4;
  static constexpr uint32_t kAccessesForPage = 1024;

  struct Watched {
    MarkedPages pages;
    UnmarkedUses unmarked;
  };
  // What an access does in one page.
  struct Part {
    const Region& region;
    uint64_t offset;
    uint64_t size;
    SiteUse use;
    bool leaves_as_is;
    uint32_t times;  // How often its races count. The checkers count those that they find.
  };
  struct UseState {
    bool leaves_marks = false;
    bool is_redundant = false;
    uint8_t pages_left = kPagesForUse;
  };

  void enter(Group& group);
  void add_uses();
  Watched& watched_of(const Region& region);
  // Calls back with each page that the access touches, and that page's offset.
  template <class Visit>
  void for_each_page(const Access& access, const Visit& visit);
  void note_unmarked(const Access& access);
  // Whether the checkers are to get it even if its races are known.
  bool wants(const Access& access, Page& page, uint64_t start);
  // These three return false if the checkers need the access.
  template <bool kWrites>
  bool mark(const Stretch& stretch, ThreadId by, const Part& part, Page& page);
  bool note_race(const Part& part, const Marks::Conflict& conflict);
  bool mark_each_page(const Access& access, bool leaves_as_is, uint32_t times);
  void add_new_kind(KnownRaces::Kind kind);
  bool hand_over(const Access& access);
  Access trimmed(const Access& access);
  void pin(const Page& page);

  const SiteTable& sites_;
  KnownRaces known_;
  Calls calls_;
  bool may_pass_;
  uint64_t least_work_;
  std::map<uint64_t, uint64_t> pinned_;  // These two hold each Pin's `last` by its `first`.
  std::map<uint64_t, uint64_t> needed_;
  uint64_t accesses_ = 0;
  Stretch stretch_;  // These two are of the latest access.
  bool leaves_marks_ = false;
  bool has_raced_in_wave_ = false;  // The latest lane of a batch has.
  std::vector<UseState> uses_;
  std::vector<Watched> regions_;  // By id.
  std::vector<KnownRaces::Kind> new_kinds_;
};

}  // namespace fenceline
