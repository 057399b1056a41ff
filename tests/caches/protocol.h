// Small programs in which wavefronts hand data on through flags, barriers and the ends of kernels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/abi/orders.h"

namespace fenceline::test {

struct Protocol {
  static constexpr int kWordsInLine = 4;  // Those that are used, of the 128 bytes.
  static constexpr int kLines = 3;
  static constexpr int kWords = kLines * kWordsInLine;
  static constexpr int kDataWords = 2;  // They come first. Flags are among the rest.
  // Of each launch.
  static constexpr int kGroups = 2;
  static constexpr int kWavesInGroup = 2;

  enum class Memory : uint8_t { kFineGrained, kUncached, kHost };
  struct Wave {
    bool operator==(const Wave&) const = default;

    int launch = 0;
    int group = 0;
    int index = 0;
  };
  struct Step {
    enum class Op : uint8_t {
      kLoad,
      kStore,
      kSet,    // An atomic store.
      kAdd,    // An atomic addition of 1.
      kAwait,  // Polls until the word is at least the value.
      kFence,
      kWait,     // s_waitcnt vmcnt(0)
      kBarrier,  // For all of the wavefront's workgroup.
    };

    Op op{};
    Wave wave;
    int word = 0;
    int value = 0;  // For a load, the one that the steps before it have left.
    Order order = Order::kRelaxed;
    Scope scope = Scope::kSystem;
    bool nontemporal = false;
  };

  static Protocol generate(uint32_t seed);

  int final_value(int word) const;
  std::string text() const;

  Memory memory{};  // It is GPU 0's, unless it is the host's.
  // The GPU of each launch. Those of one GPU are in one stream.
  std::vector<int> gpus;
  std::vector<Step> steps;  // In the order that their author intends.
};

}  // namespace fenceline::test
