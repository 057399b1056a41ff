// Who wrote and who read each word that atomics use. It is kept only to explain a deadlock.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "checkers/region_key.h"
#include "sim/model/observer.h"
#include "sim/model/site_table.h"

namespace fenceline {

class WordHistory final : public Observer {
 public:
  // The same wavefront of a stream's successive launches plays one part.
  using Part = std::tuple<TimelineId, uint64_t, uint32_t>;

  struct Reader {
    uint64_t value = 0;              // The latest that it has read.
    std::optional<uint64_t> passed;  // What its latest wait wanted, of those that have ended.
  };
  using Readers = std::map<Part, Reader>;

  struct Write {
    enum class How : uint8_t { kAdd, kUpdate, kOverwrite };

    ThreadAt who;
    How how = How::kOverwrite;
    uint64_t before = 0;
    uint64_t after = 0;
    uint64_t tick = 0;
    bool replaces_seen = false;  // Somebody had read `before`.
    Readers readers;             // For an overwrite: those since the one before it.
  };

  struct Word {
    const Region* region = nullptr;
    uintptr_t address = 0;
    uint32_t size = 0;
    uint64_t value = 0;
    std::deque<Write> writes;  // The latest of those that changed it.
    bool is_cut_short = false;
    Readers readers;       // Since the latest overwrite.
    bool is_seen = false;  // Its present value has been read, if only in a probe.
    // These two have left it as it was, and are later than all `writes`.
    std::optional<Write> rewrite;
    std::optional<Write> failed_maximum;  // Its `after` is the operand.
    std::optional<Write> unsettled;       // A plain write, whose value is not known yet.
  };

  WordHistory(const SiteTable& sites, const ThreadRegistry& registry)
      : sites_(sites), registry_(registry) {}

  void on_access(const Access& access) override;
  void on_host_atomic(const Access& access) override { on_access(access); }
  void on_region_destroyed(const Region& region, const Thread* by) override;
  void on_activity_started(ActivityId activity, const VectorClock& start) override;
  void on_wait_passed(ThreadId thread, SiteId back_edge, uint64_t wanted) override;
  void on_stall(const Stall& stall) override;
  void on_probe(ProbeStep /*step*/) override { is_closed_ = true; }

  Part part_of(ThreadId thread) const;
  // Null if no atomic has used it.
  const Word* find(const Stall::Word& word) const;
  const std::map<std::pair<uintptr_t, uint32_t>, Word>& words() const { return words_; }
  bool began_before(ActivityId activity, const Write& write) const;
  // Whether the site has stored more than one value, as one does that sends data.
  bool varies(SiteId site) const;
  // Whether anything that the site has written has been read, if only in a probe.
  bool has_been_heard(SiteId site) const { return heard_.contains(site); }
  // Whether the same line had launched the same kernel in that stream before the deadlock.
  bool is_launched_again(ActivityId id) const { return launches_.contains(launch_of(id)); }
  // Whether the same stream has run that write before, for the same launch or copy in the source.
  bool is_later_round(const ThreadAt& writer) const { return rounds_.contains(round_of(writer)); }

 private:
  using Round = std::tuple<TimelineId, SiteId, SiteId>;

  using Launch = std::tuple<TimelineId, SiteId, const KernelInfo*>;

  Round round_of(const ThreadAt& writer) const;
  Launch launch_of(ActivityId id) const;
  void note_seen(Word& word);
  void note_plain_write(const Access& access);
  void note_atomic_write(Word& word, const Access& access);
  static void settle(Word& word);
  static void add(Word& word, Write write);

  const SiteTable& sites_;
  const ThreadRegistry& registry_;
  std::map<std::pair<uintptr_t, uint32_t>, Word> words_;  // By address and size.
  std::map<RegionKey, Region> regions_;
  std::unordered_map<WaveId, std::pair<uintptr_t, uint32_t>> last_tested_;
  std::map<ActivityId, uint64_t> starts_;
  std::map<SiteId, std::optional<uint64_t>>
      stored_;  // The one value of each site, while it is one.
  std::set<Round> rounds_;
  std::set<Launch> launches_;
  std::set<SiteId> heard_;
  uint64_t ticks_ = 0;
  bool is_closed_ = false;
};

}  // namespace fenceline
