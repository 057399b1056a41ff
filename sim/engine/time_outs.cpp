#include "sim/engine/time_outs.h"

#include "sim/engine/machine.h"

namespace fenceline {
namespace {

// A wait that has not given up by then may have no bound after all.
constexpr uint64_t kMaxHurriedSteps = 200'000;
// Others that poll for this many turns are waiting for the one that is held.
constexpr uint64_t kMaxTurnsHeld = 64;

}  // namespace

void TimeOuts::enter(Phase phase) {
  phase_ = phase;
  steps_ = 0;
  machine_.port().hurried = is_hurrying() ? 1 : 0;
}

void TimeOuts::begin_wait(Thread thread, SiteId site) {
  ++count_;
  waits_.try_emplace(site, BoundedWaits{site, raw(thread.group().device), count_})
      .first->second.last = count_;
  if (count_ != chosen_.wait) return;
  group_ = thread.group().id;
  enter(Phase::kHurried);
  machine_.observer().on_give_up(thread, site);
}

bool TimeOuts::leave_wait(const Task& task) {
  if (hurries(task) && chosen_.peers_catch_up) enter(Phase::kHeld);
  return phase_ == Phase::kHeld && task.group == group_;
}

Task* TimeOuts::next_hurried() {
  if (++steps_ > kMaxHurriedSteps) {
    enter(Phase::kHeld);
    release();
    return nullptr;
  }
  Task* task = tasks_.front();
  tasks_.pop_front();
  return task;
}

bool TimeOuts::release() {
  if (phase_ != Phase::kHeld) return false;
  enter(Phase::kNone);
  for (Task* task : std::exchange(tasks_, {})) machine_.strategy().add(*task);
  return true;
}

bool TimeOuts::note_busy_turn() {
  if (is_hurrying() || chosen_.wait == 0 || count_ < chosen_.wait || ++steps_ != kMaxTurnsHeld)
    return false;
  return !release();
}

std::vector<BoundedWaits> TimeOuts::waits() const {
  std::vector<BoundedWaits> all;
  for (const auto& [site, at_site] : waits_) all.push_back(at_site);
  return all;
}

}  // namespace fenceline
