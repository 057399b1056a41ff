// Holds the judge of gfx942 to a simulation of its caches.
#include <rapidcheck.h>

#include "tests/caches/simulation.h"
#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

using Verdict = HardwareVerdict::Result;

// The first lane of each wavefront carries out its steps. A step's line is its number.
class ProtocolRun {
 public:
  ProtocolRun(const Protocol& protocol, uint64_t schedule)
      : protocol_(protocol), rig_({.gpus = 2, .compute_units = 2}, schedule, Rig::Checks::kAll) {
    rig_.gpu(1).peers[0] = true;
    rig_.checkers->judge_races("gfx942", Judge::kFormal, true, [](const Region& /*region*/) {});
    const bool is_host = protocol.memory == Protocol::Memory::kHost;
    words_ = Rig::ints(
        rig_.machine.allocate_or_stop({.kind = is_host ? RegionKind::kPinned : RegionKind::kDevice,
                                       .uncached = protocol.memory == Protocol::Memory::kUncached,
                                       .initialized = true,
                                       .size = uint64_t{Protocol::kLines} * kCacheLineBytes}));
  }

  std::vector<Finding> findings() {
    const std::array streams{&rig_.new_stream(),
                             &rig_.gpu(1).add_stream(StreamKind::kNonBlocking, 0)};
    for (int launch = 0; launch < std::ssize(protocol_.gpus); ++launch) {
      Code code;
      for (size_t i = 0; i < protocol_.steps.size(); ++i) {
        if (protocol_.steps[i].wave.launch == launch) add(code, i);
      }
      rig_.launch(*streams[protocol_.gpus[launch]], code, Protocol::kGroups, kLanes + 1);
    }
    EXPECT_TRUE(rig_.drains());
    rig_.checkers->on_run_ended();
    return rig_.checkers->findings(Detail::kBrief);
  }

 private:
  static constexpr uint32_t kLanes = 64;

  Instruction instruction_for(const Protocol::Step& step) const {
    using enum Protocol::Step::Op;
    int& word = words_[step.word / Protocol::kWordsInLine * kCacheLineBytes / sizeof(int) +
                       step.word % Protocol::kWordsInLine];
    switch (step.op) {
      case kLoad: return plain([&word](const Running& at) { at.load(word); });
      case kStore: return plain([&](const Running& at) { at.store(word, step.value); });
      case kSet: return atomic(Op::kStore, step.order, word, step.value);
      case kAdd: return atomic(Op::kRmw, step.order, word, 1);
      case kAwait: return atomic(Op::kLoad, step.order, word);
      case kFence: return {{.op = Op::kFence, .order = step.order}};
      case kWait: return {{.op = Op::kWaitForStores}};
      case kBarrier: break;
    }
    return syncthreads();
  }

  void add(Code& code, size_t index) const {
    const Protocol::Step& step = protocol_.steps[index];
    const auto is_own = [&step](const Running& at) {
      return std::cmp_equal(at.workgroup(), step.wave.group) &&
             (step.op == Protocol::Step::Op::kBarrier || at.thread() == step.wave.index * kLanes);
    };
    Instruction& one = code.emplace_back(only_if(is_own, instruction_for(step)));
    one.line = index + 1;
    if (one.site.op != Op::kBarrier) one.site.scope = step.scope;
    one.site.result_ignored = true;
    one.site.nontemporal = step.nontemporal;
    one.site.reading = one.site.writing = {.form = RealCode::Form::kVector,
                                           .place = RealCode::Place::kPinned,
                                           .nontemporal = step.nontemporal,
                                           .is_whole = true};
    if (step.op != Protocol::Step::Op::kAwait) return;
    one.site.result_ignored = false;
    code.push_back(only_if(
        [=](const Running& at) { return is_own(at) && std::cmp_less(at.lane.value, step.value); },
        repeat_while_zero()));
  }

  const Protocol& protocol_;
  Rig rig_;
  int* words_ = nullptr;
};

// The worst of the races on each word that has any.
std::map<int, Verdict> verdicts_of(const Protocol& protocol, uint64_t schedule) {
  std::map<int, Verdict> verdicts;
  for (const Finding& finding : ProtocolRun(protocol, schedule).findings()) {
    EXPECT_EQ(finding.kind, Kind::kRace);
    Verdict& worst = verdicts[protocol.steps.at(finding.locations.at(0).stack.at(0).line - 1).word];
    worst = std::max(worst, finding.hardware.value().result());
  }
  return verdicts;
}

// One schedule has to be enough: each flag is awaited at its last value.
TEST(Judge, NeverSaysThatWhatFailsInTheCachesHolds) {
  std::map<Verdict, int> judged;
  int confirmed = 0;
  EXPECT_TRUE(rc::check([&] {
    const uint32_t seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint32_t>());
    const Protocol protocol = Protocol::generate(seed);
    RC_LOG() << protocol.text() << "\n";
    const std::map<int, Verdict> verdicts = verdicts_of(protocol, seed % kSchedules);
    const Failures failures = simulate_caches(protocol);
    for (int word = 0; word < Protocol::kWords; ++word) {
      const bool fails = failures.wrong[word] || failures.hung[word];
      const auto verdict = verdicts.find(word);
      if (fails) RC_LOG() << "word " << word << " fails\n";
      RC_ASSERT(!fails || (verdict != verdicts.end() && verdict->second != Verdict::kHolds));
      // A flag that can fail often only comes late here, at the end of its kernel.
      if (verdict == verdicts.end() || word >= Protocol::kDataWords) continue;
      ++judged[verdict->second];
      confirmed += fails && verdict->second == Verdict::kCanFail ? 1 : 0;
    }
  }));
  // Nor may it get there by saying that everything can fail.
  EXPECT_GT(judged[Verdict::kHolds], judged[Verdict::kCanFail] / 2);
  EXPECT_GT(confirmed, judged[Verdict::kCanFail] * 4 / 5);
}

}  // namespace
}  // namespace fenceline::test
