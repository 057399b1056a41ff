#include "tests/caches/simulation.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace fenceline::test {
namespace {

using Op = Protocol::Step::Op;

constexpr int kMostWaves = 3 * Protocol::kGroups * Protocol::kWavesInGroup;
constexpr int kCaches = 4;  // Two of each level on each GPU.
constexpr int kMostInFlight = 8;

// Where the second workgroup of a launch runs, seen from the first.
enum class Placement : uint8_t { kSameCu, kSameXcd, kOtherXcd };
enum class Page : uint8_t { kRw, kNc, kCc, kUc };

// What a wavefront does. Orders and scopes have become these.
struct Instruction {
  enum class Kind : uint8_t { kAccess, kPoll, kWait, kWriteBack, kInvalidate, kBarrier };

  Kind kind{};
  int step = 0;
};

struct Word {
  bool present = false;
  bool dirty = false;
  uint8_t value = 0;
};
using Cache = std::array<Word, Protocol::kWords>;

struct State {
  bool operator==(const State& other) const { return bytes() == other.bytes(); }
  std::string_view bytes() const { return {std::bit_cast<const char*>(this), sizeof *this}; }

  std::array<uint8_t, Protocol::kWords> memory{};
  std::array<Cache, kCaches> l1{};
  std::array<Cache, kCaches> l2{};
  // For each CU, the steps that it has issued and not carried out, counted from 1.
  std::array<std::array<uint8_t, kMostInFlight>, kCaches> in_flight{};
  std::array<uint8_t, kMostWaves> next{};
  std::array<uint8_t, 2> launch{0, 1};  // The one that each GPU is running.
};

auto line_of(int word) {
  const int first = word - word % Protocol::kWordsInLine;
  return std::views::iota(first, first + Protocol::kWordsInLine);
}

class Simulation {
 public:
  Simulation(const Protocol& protocol, std::array<Placement, 2> placements, Failures& failures)
      : protocol_(protocol), placements_(placements), failures_(failures) {
    for (int i = 0; i < std::ssize(protocol.steps); ++i) compile(i);
  }

  void explore() {
    for (reach({}); !open_.empty();) {
      const State state = open_.back();
      open_.pop_back();
      const size_t before = moves_;
      for (int wave = 0; wave < kMostWaves; ++wave) issue(state, wave);
      for (int cu = 0; cu < kCaches; ++cu) carry_out_any(state, cu);
      for (const int gpu : {0, 1}) end_kernel(state, gpu);
      if (moves_ == before) look_at_end(state);
      write_back_any(state);
    }
  }

 private:
  struct Hash {
    size_t operator()(const State& state) const {
      return std::hash<std::string_view>()(state.bytes());
    }
  };
  static constexpr uint8_t kIdle = UINT8_MAX;

  const Protocol::Step& step(int index) const { return protocol_.steps[index]; }
  static int number(Protocol::Wave wave) {
    return (wave.launch * Protocol::kGroups + wave.group) * Protocol::kWavesInGroup + wave.index;
  }
  int gpu_of(Protocol::Wave wave) const { return protocol_.gpus[wave.launch]; }
  int place_of(Protocol::Wave wave, Placement apart_from) const {
    return 2 * gpu_of(wave) + (placements_[gpu_of(wave)] >= apart_from ? wave.group : 0);
  }
  int cu_of(Protocol::Wave wave) const { return place_of(wave, Placement::kSameXcd); }
  int xcd_of(Protocol::Wave wave) const { return place_of(wave, Placement::kOtherXcd); }
  Page page_in(int xcd) const {
    if (protocol_.memory == Protocol::Memory::kHost) return Page::kUc;
    if (protocol_.memory == Protocol::Memory::kUncached) return xcd < 2 ? Page::kCc : Page::kUc;
    return xcd < 2 ? Page::kRw : Page::kNc;
  }
  static bool has_sc1(const Protocol::Step& one) {
    return one.op != Op::kLoad && one.op != Op::kStore && one.scope >= Scope::kAgent;
  }

  // LLVM's sequences for gfx942.
  void compile(int index) {
    using enum Instruction::Kind;
    const Protocol::Step& one = step(index);
    std::vector<Instruction>& code = code_[number(one.wave)];
    if (releases(one.order) && has_sc1(one)) code.push_back({kWriteBack, index});
    if (one.op == Op::kBarrier) {
      code_[number(one.wave) ^ 1].push_back({kBarrier, index});
      code.push_back({kBarrier, index});
    } else if (one.op != Op::kFence) {
      code.push_back({one.op == Op::kAwait ? kPoll : one.op == Op::kWait ? kWait : kAccess, index});
    }
    if (acquires(one.order) && has_sc1(one))
      code.insert(code.end(), {{kWait, index}, {kInvalidate, index}});
  }

  void reach(const State& state) {
    if (seen_.insert(state).second) open_.push_back(state);
  }
  // One that is sure to be made in the end, as an eviction is not.
  void move(const State& state) {
    ++moves_;
    reach(state);
  }

  void write_memory(State& state, int from_xcd, int word, uint8_t value) const {
    state.memory[word] = value;
    for (int xcd = 0; xcd < kCaches; ++xcd) {
      if (xcd != from_xcd && page_in(xcd) != Page::kNc) drop_clean(state.l2[xcd], line_of(word));
    }
  }
  void write_back(State& state, int xcd, int word) const {
    Word& copy = state.l2[xcd][word];
    if (std::exchange(copy.dirty, false)) write_memory(state, xcd, word, copy.value);
  }
  static void drop_clean(Cache& cache, const auto& words) {
    for (const int word : words) {
      if (!cache[word].dirty) cache[word] = {};
    }
  }
  void invalidate(State& state, int cu, int xcd) const {
    state.l1[cu] = {};
    if (page_in(xcd) == Page::kNc) drop_clean(state.l2[xcd], std::views::iota(0, Protocol::kWords));
  }

  // Brings the word's line through L2.
  uint8_t fetch(State& state, int xcd, int word) const {
    if (page_in(xcd) == Page::kUc) return state.memory[word];
    for (const int other : line_of(word)) {
      if (!state.l2[xcd][other].present) state.l2[xcd][other] = {true, false, state.memory[other]};
    }
    return state.l2[xcd][word].value;
  }

  uint8_t load(State& state, const Protocol::Step& one) const {
    const int xcd = xcd_of(one.wave);
    if (has_sc1(one) && page_in(xcd) == Page::kNc) drop_clean(state.l2[xcd], line_of(one.word));
    if (has_sc1(one) || one.nontemporal) return fetch(state, xcd, one.word);
    Cache& l1 = state.l1[cu_of(one.wave)];
    if (!l1[one.word].present) {
      for (const int word : line_of(one.word)) l1[word] = {true, false, fetch(state, xcd, word)};
    }
    return l1[one.word].value;
  }

  void store(State& state, const Protocol::Step& one) const {
    const int xcd = xcd_of(one.wave);
    auto value = static_cast<uint8_t>(one.value);
    if (one.op == Op::kAdd) {
      write_back(state, xcd, one.word);
      value = state.memory[one.word] + 1;
    }
    const bool writes_through = one.op == Op::kAdd || has_sc1(one) || page_in(xcd) >= Page::kCc;
    if (writes_through) write_memory(state, xcd, one.word, value);
    Word& in_l2 = state.l2[xcd][one.word];
    if (in_l2.present || !writes_through) in_l2 = {true, !writes_through, value};
    if (Word& in_l1 = state.l1[cu_of(one.wave)][one.word]; in_l1.present) in_l1.value = value;
  }

  // A CU keeps the order of its accesses to one line, and no other.
  bool is_behind_any(const State& state, int cu, int count, int word) const {
    return std::ranges::any_of(state.in_flight[cu] | std::views::take(count), [&](uint8_t other) {
      return other != 0 && line_of(step(other - 1).word).front() == line_of(word).front();
    });
  }

  void carry_out_any(const State& state, int cu) {
    for (int i = 0; i < kMostInFlight && state.in_flight[cu][i] != 0; ++i) {
      const Protocol::Step& one = step(state.in_flight[cu][i] - 1);
      if (is_behind_any(state, cu, i, one.word)) continue;
      State after = state;
      *std::shift_left(after.in_flight[cu].begin() + i, after.in_flight[cu].end(), 1) = 0;
      if (one.op == Op::kLoad) {
        evict_before(state, one);
        if (load(after, one) != one.value) failures_.wrong.set(one.word);
      } else {
        store(after, one);
      }
      move(after);
      // A plain store may also bring its line in.
      if (one.op != Op::kStore) continue;
      load(after, {.op = Op::kLoad, .wave = one.wave, .word = one.word});
      reach(after);
    }
  }

  // A write-back waits for the whole workgroup, or LLVM's own sequences would be wrong.
  bool is_held_up(const State& state, Protocol::Wave wave, Instruction::Kind wait) const {
    return std::ranges::any_of(state.in_flight[cu_of(wave)], [&](uint8_t index) {
      if (index == 0) return false;
      const Protocol::Wave other = step(index - 1).wave;
      return wait == Instruction::Kind::kWriteBack ? other.group == wave.group : other == wave;
    });
  }

  const Instruction* next_of(const State& state, int wave) const {
    return state.next[wave] < code_[wave].size() ? &code_[wave][state.next[wave]] : nullptr;
  }

  void issue(const State& state, int wave) {
    using enum Instruction::Kind;
    const Instruction* instruction = next_of(state, wave);
    if (!instruction) return;
    const Protocol::Step& one = step(instruction->step);
    if (state.launch[gpu_of(one.wave)] != one.wave.launch) return;
    const int cu = cu_of(one.wave);
    State after = state;
    ++after.next[wave];
    if (instruction->kind == kAccess) {
      after.in_flight[cu].at(kMostInFlight - std::ranges::count(state.in_flight[cu], 0)) =
          instruction->step + 1;
    } else if (instruction->kind == kPoll) {
      if (is_behind_any(state, cu, kMostInFlight, one.word)) return;
      evict_before(state, one);
      if (load(after, one) < one.value) {
        --after.next[wave];
        if (after == state) return;
      }
    } else if (instruction->kind == kBarrier) {
      const Instruction* other = next_of(state, wave ^ 1);
      if (!other || other->kind != kBarrier) return;
      ++after.next[wave ^ 1];
    } else if (instruction->kind == kInvalidate) {
      invalidate(after, cu, xcd_of(one.wave));
    } else if (is_held_up(state, one.wave, instruction->kind)) {
      return;
    } else if (instruction->kind == kWriteBack) {
      for (int word = 0; word < Protocol::kWords; ++word) write_back(after, xcd_of(one.wave), word);
    }
    move(after);
  }

  void end_kernel(const State& state, int gpu) {
    constexpr int kWaves = Protocol::kGroups * Protocol::kWavesInGroup;
    const int launch = state.launch[gpu];
    if (launch == kIdle || state.in_flight[2 * gpu][0] != 0 || state.in_flight[2 * gpu + 1][0] != 0)
      return;
    for (int wave = launch * kWaves; wave < (launch + 1) * kWaves; ++wave) {
      if (next_of(state, wave)) return;
    }
    State after = state;
    const auto later = std::find(protocol_.gpus.begin() + launch + 1, protocol_.gpus.end(), gpu);
    after.launch[gpu] = later == protocol_.gpus.end() ? kIdle : later - protocol_.gpus.begin();
    for (const int cache : {2 * gpu, 2 * gpu + 1}) {
      for (int word = 0; word < Protocol::kWords; ++word) write_back(after, cache, word);
      invalidate(after, cache, cache);
    }
    move(after);
  }

  void write_back_any(const State& state) {
    for (int xcd = 0; xcd < kCaches; ++xcd) {
      for (int word = 0; word < Protocol::kWords; ++word) {
        if (!state.l2[xcd][word].dirty) continue;
        State after = state;
        write_back(after, xcd, word);
        reach(after);
      }
    }
  }

  // To lose a clean copy makes no difference until the line is next read.
  void evict_before(const State& state, const Protocol::Step& read) {
    for (const bool from_l2 : {false, true}) {
      State after = state;
      drop_clean(from_l2 ? after.l2[xcd_of(read.wave)] : after.l1[cu_of(read.wave)],
                 line_of(read.word));
      if (after != state) reach(after);
    }
  }

  void look_at_end(const State& state) {
    if (state.launch == std::array{kIdle, kIdle}) {
      for (int word = 0; word < Protocol::kWords; ++word) {
        if (state.memory[word] != protocol_.final_value(word)) failures_.wrong.set(word);
      }
      return;
    }
    // Later polls only wait for the first.
    int first = INT32_MAX;
    for (int wave = 0; wave < kMostWaves; ++wave) {
      const Instruction* instruction = next_of(state, wave);
      if (instruction && instruction->kind == Instruction::Kind::kPoll)
        first = std::min(first, instruction->step);
    }
    failures_.hung.set(protocol_.steps.at(first).word);
  }

  const Protocol& protocol_;
  std::array<Placement, 2> placements_;
  Failures& failures_;
  std::array<std::vector<Instruction>, kMostWaves> code_;
  std::unordered_set<State, Hash> seen_;
  std::vector<State> open_;
  size_t moves_ = 0;
};

// Placement matters only on a GPU where both workgroups do something.
std::vector<Placement> placements_on(const Protocol& protocol, int gpu) {
  std::bitset<Protocol::kGroups> used;
  for (const Protocol::Step& step : protocol.steps) {
    if (protocol.gpus[step.wave.launch] == gpu) used.set(step.wave.group);
  }
  if (!used.all()) return {Placement::kSameCu};
  return {Placement::kSameCu, Placement::kSameXcd, Placement::kOtherXcd};
}

}  // namespace

Failures simulate_caches(const Protocol& protocol) {
  Failures failures;
  for (const Placement first : placements_on(protocol, 0)) {
    for (const Placement second : placements_on(protocol, 1))
      Simulation(protocol, {first, second}, failures).explore();
  }
  return failures;
}

}  // namespace fenceline::test
