// Who waits for whom in a deadlock.
#include <fmt/core.h>

#include "checkers/progress/stalled_waits.h"
#include "checkers/report/diagrams/diagrams.h"

namespace fenceline {
namespace {

constexpr size_t kMaxMarksOfAType = 24;
// With more, one mark stands for them all.
constexpr size_t kMaxDirectWriters = 2;

class WaitGraph {
 public:
  WaitGraph(const Findings& findings, const Stall& stall)
      : findings_(findings), stall_(stall), stalled_(findings, stall) {}

  Diagram draw() && {
    add_waits();
    add_held_work();
    add_hosts();
    for (const auto& [from, activity] : awaited_) {
      for (const uint32_t to : by_activity_[activity])
        graph_.arrows.push_back({Arrow::Type::kWaitsFor, from, to});
    }
    for (const auto& [mark, wait] : waits_) add_writers(mark, *wait);
    return std::move(graph_);
  }

 private:
  using Wait = StalledWaits::Wait;

  std::optional<uint32_t> add(Mark::Type type, Location what,
                              std::optional<ActivityId> activity = {}) {
    if (++counts_[type] > kMaxMarksOfAType) {
      ++graph_.left_out;
      return std::nullopt;
    }
    if (activity) by_activity_[*activity].push_back(graph_.marks.size());
    graph_.marks.push_back(make_mark(type, std::move(what)));
    return graph_.marks.size() - 1;
  }

  ActivityId activity_of(ThreadId thread) const {
    return findings_.registry[thread.group()].activity;
  }

  void add_waits() {
    for (const Wait& wait : stalled_.all()) {
      const auto mark =
          add(Mark::Type::kWait, findings_.at(roles::kWait, wait.where, stalled_.describe(wait)),
              wait.activity);
      if (!mark) continue;
      waits_.emplace_back(*mark, &wait);
      if (wait.may_signal) writers_.emplace_back(*mark, wait.activity);
    }
  }

  // Only what a host thread waits for, or what could end a wait.
  void add_held_work() {
    for (const Stall::NotResident& held : stall_.not_resident) {
      const Activity& launch = findings_.registry[held.launch];
      const std::string note =
          fmt::format("{} of its {} workgroups wait for room on the GPU",
                      launch.grid.volume() - held.started, launch.grid.volume());
      const auto mark =
          add(Mark::Type::kHeldWork, findings_.at("launch", held.launch, note), held.launch);
      if (!mark) continue;
      writers_.emplace_back(*mark, held.launch);
      for (const auto& [to, wait] : waits_) {
        if (findings_.registry[wait->activity].device == launch.device)
          graph_.arrows.push_back({Arrow::Type::kWaitsFor, *mark, to});
      }
    }
    for (const Stall::Queued& queued : stall_.queued) {
      const bool writes = !waits_.empty() && stalled_.may_write(queued);
      if (!writes &&
          std::ranges::count(stall_.hosts, queued.activity, &Stall::Blocked::awaited) == 0)
        continue;
      const auto mark = add(Mark::Type::kHeldWork,
                            findings_.at("queued", queued.activity, "is queued, and cannot start"),
                            queued.activity);
      if (mark && writes) writers_.emplace_back(*mark, queued.activity);
      if (mark && queued.behind) awaited_.emplace_back(*mark, *queued.behind);
    }
  }

  void add_hosts() {
    for (const Stall::Blocked& host : stall_.hosts) {
      const auto mark =
          add(Mark::Type::kBlockedHost, findings_.at("blocked", host.who, "waits in " + host.call),
              activity_of(host.who.thread));
      if (mark && host.holder) awaited_.emplace_back(*mark, activity_of(*host.holder));
      if (mark && host.awaited) awaited_.emplace_back(*mark, *host.awaited);
    }
  }

  // Nobody knows which word a thread would write next. Whoever is on the GPU that last wrote this
  // one is the best guess.
  std::vector<uint32_t> writers_for(uint32_t mark, const Wait& wait) const {
    std::vector<uint32_t> all;
    std::vector<uint32_t> likely;
    for (const auto& [writer, activity] : writers_) {
      if (writer == mark && wait.wavefronts == 1) continue;
      all.push_back(writer);
      if (wait.word && wait.word->last_writer &&
          findings_.registry.place_of(wait.word->last_writer->thread).device ==
              findings_.registry[activity].device)
        likely.push_back(writer);
    }
    return likely.empty() ? all : likely;
  }

  void add_writers(uint32_t mark, const Wait& wait) {
    const std::vector<uint32_t> writers = writers_for(mark, wait);
    if (wait.is_overshot() && wait.word->last_writer) {
      const std::string note = "wrote a value beyond the awaited one";
      if (const auto to =
              add(Mark::Type::kWriter, findings_.at("last write", *wait.word->last_writer, note)))
        graph_.arrows.push_back({Arrow::Type::kWaitsFor, mark, *to});
    } else if (!wait.word && !findings_.registry[wait.activity].kernel && waits_.size() > 1) {
      // It may be asking HIP whether work has ended.
      for (const auto& [to, other] : waits_) {
        if (to != mark) graph_.arrows.push_back({Arrow::Type::kMayWaitFor, mark, to});
      }
    } else if (writers.empty()) {
      point_at(mark, "nobody", "no work that could write it is running or queued");
    } else if (writers.size() <= kMaxDirectWriters) {
      for (const uint32_t to : writers)
        graph_.arrows.push_back({Arrow::Type::kMayWaitFor, mark, to});
    } else if (const auto hub =
                   point_at(mark, "a signal", "could come only from work that cannot go on")) {
      for (const auto& [to, activity] : writers_)
        graph_.arrows.push_back({Arrow::Type::kMayWaitFor, *hub, to});
    }
  }

  // At a mark that all waits share. Returns it if it is new.
  std::optional<uint32_t> point_at(uint32_t from, const std::string& role, const char* note) {
    const auto [shared, is_new] = shared_.try_emplace(role, graph_.marks.size());
    if (is_new) graph_.marks.push_back({Mark::Type::kWriter, {.role = role, .note = note}});
    graph_.arrows.push_back({Arrow::Type::kWaitsFor, from, shared->second});
    return is_new ? std::optional(shared->second) : std::nullopt;
  }

  const Findings& findings_;
  const Stall& stall_;
  StalledWaits stalled_;
  Diagram graph_;
  std::map<Mark::Type, size_t> counts_;
  std::map<ActivityId, std::vector<uint32_t>> by_activity_;
  std::map<std::string, uint32_t> shared_;
  // Each of these begins with the index of a mark.
  std::vector<std::pair<uint32_t, const Wait*>> waits_;
  std::vector<std::pair<uint32_t, ActivityId>> writers_;
  std::vector<std::pair<uint32_t, ActivityId>> awaited_;
};

}  // namespace

Diagram draw_wait_graph(const Findings& findings, const Stall& stall) {
  return WaitGraph(findings, stall).draw();
}

}  // namespace fenceline
