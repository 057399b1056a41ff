#include "sim/schedule/seeded.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "sim/schedule/policy.h"

namespace fenceline {
namespace {

constexpr uint64_t kErasPerShuffle = 8;

// Runs the ready task of lowest rank. For fairness, a task that keeps spinning moves to the next
// era, which begins only when every task of this one has blocked or moved too.
class RankedStrategy final : public Strategy {
 public:
  RankedStrategy(const Policy& policy, const SeededSchedule& schedule)
      : policy_(policy), dice_{.seed = schedule.seed, .variant = schedule.variant} {
    if (!policy.change_points) return;
    for (uint64_t point = 0; point <= schedule.variant % 3; ++point) {
      change_points_.push_back(dice_.roll() % std::max<uint64_t>(schedule.expected_steps, 16));
    }
  }

  void add(Task& task) override {
    if (task.spins >= kSpinsPerTurn) {
      task.spins = 0;
      task.era = era_ + 1;
    }
    // Spinning tasks may need a particular interleaving to end, which a fixed order never gives.
    const bool shuffled = era_ % kErasPerShuffle == kErasPerShuffle - 1;
    const Rank rank =
        shuffled ? Rank{0, dice_.now + 1 + dice_.roll() % 256} : policy_.rank(task, dice_);
    ready_.push({std::max(task.era, era_), rank.tier + (shuffled ? 0 : task.demotion), rank.order,
                 task.id, &task});
  }

  Task* next() override {
    if (ready_.empty()) return nullptr;
    const Entry entry = ready_.top();
    ready_.pop();
    era_ = entry.era;
    dice_.now = entry.order % (uint64_t{1} << 62);
    if (std::ranges::find(change_points_, steps_++) != change_points_.end()) {
      entry.task->demotion = steps_;
    }
    return entry.task;
  }

  size_t choose(size_t count) override {
    switch (policy_.staleness) {
      case Staleness::kNever: return 0;
      case Staleness::kAlways:
        if (dice_.variant % 2 == 0 || dice_.roll() % 3 != 0) return count - 1;
        [[fallthrough]];
      default: return dice_.roll() % count;
    }
  }

  bool serializes_queues() const override { return dice_.variant % 2 == 0; }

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

  const Policy& policy_;
  Dice dice_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready_;
  std::vector<uint64_t> change_points_;
  uint64_t era_ = 0;
  uint64_t steps_ = 0;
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
    if (policy.name == schedule.policy) return std::make_unique<RankedStrategy>(policy, schedule);
  }
  return nullptr;
}

}  // namespace fenceline
