#include "sim/schedule/seeded.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

#include "sim/schedule/policy.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

constexpr uint64_t kErasPerShuffle = 8;

// Runs the ready task of lowest priority. For fairness, a task that keeps spinning moves to the
// next era, which begins only when every task of this one has blocked or moved too.
class PriorityStrategy final : public Strategy {
 public:
  PriorityStrategy(const Policy& policy, const SeededSchedule& schedule)
      : policy_(policy),
        random_{.seed = schedule.seed, .variant = schedule.variant},
        unpreempted_(schedule.unpreempted) {
    if (!policy.change_points) return;
    for (uint64_t point = 0; point <= schedule.variant % 3; ++point) {
      change_points_.push_back(random_.roll() % std::max<uint64_t>(schedule.expected_steps, 16));
    }
  }

  void add(Task& task) override {
    if (task.spins >= kSpinsPerTurn) {
      task.spins = 0;
      task.era = era_ + 1;
    } else if (running_ == task.id) {
      could_go_on_ = &task;
      if (is_unpreempted()) return;
    }
    // Spinning tasks may need a particular interleaving to end, which a fixed order never gives.
    const bool shuffled = era_ % kErasPerShuffle == kErasPerShuffle - 1;
    const Priority priority =
        shuffled ? Priority{0, random_.now + 1 + random_.roll() % 256}
                 : (is_unpreempted() ? policies().front() : policy_).priority(task, random_);
    const Entry entry{std::max(task.era, era_), priority.tier + (shuffled ? 0 : task.demotion),
                      priority.order, task.id, &task};
    if (rising_.empty() || entry > rising_.back()) return rising_.push_back(entry);
    others_.push(entry);
  }

  Task* next() override {
    Task* const previous = std::exchange(could_go_on_, nullptr);
    Task* const task = previous && is_unpreempted() ? previous : take_lowest();
    if (!task) return nullptr;
    if (previous && task != previous) ++disturbances_.preemptions;
    running_ = task->id;
    const bool demoted = !is_unpreempted() && std::ranges::count(change_points_, steps_) != 0;
    ++steps_;
    if (demoted) task->demotion = steps_;
    return task;
  }

  size_t choose(size_t count) override {
    const size_t choice = is_unpreempted() ? 0 : roll_value(count);
    if (choice != 0) ++disturbances_.stale_values;
    return choice;
  }

  Disturbances disturbances() const override { return disturbances_; }

  bool serializes_queues() const override { return random_.variant % 2 == 0; }

 private:
  struct Entry {
    uint64_t era;
    uint64_t tier;
    uint64_t order;
    TaskId id;
    Task* task;

    bool operator>(const Entry& other) const {
      return std::tie(era, tier, order, id) >
             std::tie(other.era, other.tier, other.order, other.id);
    }
  };

  bool is_unpreempted() const {
    return std::ranges::any_of(unpreempted_, [&](const StepRange& range) {
      return range.first <= steps_ && steps_ < range.second;
    });
  }

  Task* take_lowest() {
    if (rising_.empty() && others_.empty()) return nullptr;
    const bool is_rising = others_.empty() || (!rising_.empty() && others_.top() > rising_.front());
    const Entry entry = is_rising ? rising_.front() : others_.top();
    if (is_rising) {
      rising_.pop_front();
    } else {
      others_.pop();
    }
    FENCELINE_DCHECK(era_ <= entry.era);
    era_ = entry.era;
    random_.now = entry.order % (uint64_t{1} << 62);
    return entry.task;
  }

  size_t roll_value(size_t count) {
    switch (policy_.staleness) {
      case Staleness::kNever: return 0;
      case Staleness::kAlways:
        if (random_.variant % 2 == 0 || random_.roll() % 3 != 0) return count - 1;
        [[fallthrough]];
      default: return random_.roll() % count;
    }
  }

  const Policy& policy_;
  RandomGenerator random_;
  std::vector<StepRange> unpreempted_;
  // The ready tasks. Those that come in order, as a launch's often do, need no sorting.
  std::deque<Entry> rising_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> others_;
  std::vector<uint64_t> change_points_;
  uint64_t era_ = 0;
  uint64_t steps_ = 0;
  std::optional<TaskId> running_;
  Task* could_go_on_ = nullptr;  // The task that ran last, if it yielded without having to.
  Disturbances disturbances_;
};

}  // namespace

std::vector<std::string_view> policy_names() {
  std::vector<std::string_view> names;
  for (const Policy& policy : policies()) names.push_back(policy.name);
  return names;
}

SeededSchedule schedule_at(uint64_t index, uint64_t seed, std::string_view only) {
  const uint64_t own_seed = scramble(scramble(seed) + index);
  if (!only.empty()) return {only, own_seed, index};
  if (index == 0) return {policies().front().name, own_seed, 0};
  // The in-order schedule has no variants, so it runs once.
  const auto mixed = policies().subspan(1);
  return {mixed[(index - 1) % mixed.size()].name, own_seed, (index - 1) / mixed.size()};
}

std::unique_ptr<Strategy> make_strategy(const SeededSchedule& schedule) {
  for (const Policy& policy : policies()) {
    if (policy.name == schedule.policy) return std::make_unique<PriorityStrategy>(policy, schedule);
  }
  return nullptr;
}

}  // namespace fenceline
