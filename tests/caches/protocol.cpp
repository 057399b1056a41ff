#include "tests/caches/protocol.h"

#include <fmt/format.h>

#include <random>

namespace fenceline::test {
namespace {

using Step = Protocol::Step;
using Wave = Protocol::Wave;

// One wavefront at a time has the data. Each hand-over leaves out some of what the model asks for.
class Author {
 public:
  explicit Author(uint32_t seed) : random_(seed) {}

  Protocol write() {
    protocol_.memory = pick({Protocol::Memory::kFineGrained, Protocol::Memory::kFineGrained,
                             Protocol::Memory::kUncached, Protocol::Memory::kHost});
    protocol_.gpus = {0, 1};
    holder_ = any_wave();
    touch(pick({Step::Op::kStore, Step::Op::kStore, Step::Op::kLoad}));
    for (int left = pick({1, 1, 2, 2, 3}); left > 0; --left) {
      if (one_in(4)) warm_line();
      hand_over();
      if (left == 1 || !one_in(3)) touch(pick({Step::Op::kStore, Step::Op::kLoad}));
    }
    if (one_in(4)) warm_line();
    return protocol_;
  }

 private:
  // It shares the line of the data, and is never written.
  static constexpr int kSpareWord = Protocol::kDataWords;

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return *(choices.begin() + random_() % choices.size());
  }
  bool one_in(uint32_t count) { return random_() % count == 0; }
  Scope any_scope() {
    return pick({Scope::kWorkgroup, Scope::kAgent, Scope::kAgent, Scope::kSystem});
  }
  Wave any_wave() { return {launches_[pick({0, 1})], pick({0, 0, 1}), pick({0, 1})}; }
  void add(Step step) { protocol_.steps.push_back(step); }

  void touch(Step::Op op) {
    const int word = pick({0, 0, 0, 0, 1});
    const int value = op == Step::Op::kStore ? ++stores_ : protocol_.final_value(word);
    // Two atomic stores would not race, in whatever order they land.
    if (op == Step::Op::kStore && stores_ == 1 && one_in(3))
      return add({Step::Op::kSet, holder_, word, value});
    add({.op = op, .wave = holder_, .word = word, .value = value, .nontemporal = one_in(3)});
  }

  void warm_line() {
    add({.op = Step::Op::kLoad, .wave = any_wave(), .word = kSpareWord, .nontemporal = one_in(3)});
  }

  void perhaps_fence(Order order) {
    if (one_in(3))
      add({.op = Step::Op::kFence, .wave = holder_, .order = order, .scope = any_scope()});
  }

  void perhaps_pass_within_workgroup() {
    if (!one_in(4)) return;
    add({Step::Op::kBarrier, holder_});
    holder_.index ^= 1;
  }

  void perhaps_end_kernel() {
    if (!one_in(8) || protocol_.gpus.size() > 2) return;
    const int gpu = protocol_.gpus[holder_.launch];
    holder_.launch = launches_[gpu] = static_cast<int>(protocol_.gpus.size());
    protocol_.gpus.push_back(gpu);
  }

  void hand_over() {
    if (one_in(2)) add({Step::Op::kWait, holder_});
    perhaps_fence(Order::kRelease);
    perhaps_pass_within_workgroup();
    perhaps_end_kernel();
    // The first flag may share the line of the data.
    const int flag = flags_++ == 0 && one_in(6) ? Protocol::kWordsInLine - 1
                                                : Protocol::kWordsInLine + flags_ * 2;
    const Order order = pick({Order::kRelaxed, Order::kRelease});
    const bool counts = one_in(4);
    add({counts ? Step::Op::kAdd : Step::Op::kSet, holder_, flag, 1, order, any_scope()});
    if (one_in(12)) touch(Step::Op::kStore);
    if (counts) add({Step::Op::kAdd, any_wave(), flag, 2, Order::kRelaxed, any_scope()});
    holder_ = any_wave();
    add({Step::Op::kAwait, holder_, flag, counts ? 2 : 1,
         pick({Order::kRelaxed, Order::kRelaxed, Order::kAcquire}), any_scope()});
    perhaps_end_kernel();
    perhaps_pass_within_workgroup();
    perhaps_fence(Order::kAcquire);
    if (flags_ > 1) return;
    if (one_in(8)) add({Step::Op::kLoad, holder_, flag, counts ? 2 : 1});
    if (one_in(8)) add({Step::Op::kStore, holder_, flag, 0});
  }

  std::mt19937 random_;
  Protocol protocol_;
  std::array<int, 2> launches_{0, 1};  // The latest of each GPU.
  Wave holder_;
  int stores_ = 0;
  int flags_ = 0;
};

}  // namespace

// The few that are longer would take most of the time.
Protocol Protocol::generate(uint32_t seed) {
  constexpr size_t kMostSteps = 14;
  for (std::mt19937 seeds(seed);;) {
    if (Protocol protocol = Author(seeds()).write(); protocol.steps.size() <= kMostSteps)
      return protocol;
  }
}

int Protocol::final_value(int word) const {
  using enum Step::Op;
  int value = 0;
  for (const Step& step : steps) {
    if (step.word == word && (step.op == kStore || step.op == kSet || step.op == kAdd))
      value = step.value;
  }
  return value;
}

std::string Protocol::text() const {
  constexpr std::array kOps{"load", "store", "set", "add", "await", "fence", "wait", "barrier"};
  std::string text = std::array{"fine-grained", "uncached", "host"}[raw(memory)];
  for (const Step& step : steps) {
    text += fmt::format("\nGPU {} launch {} wavefront {}.{}: {} word {}, value {}, {}, {}{}",
                        gpus[step.wave.launch], step.wave.launch, step.wave.group, step.wave.index,
                        kOps[raw(step.op)], step.word, step.value, name(step.order),
                        name(step.scope), step.nontemporal ? ", nt" : "");
  }
  return text;
}

}  // namespace fenceline::test
