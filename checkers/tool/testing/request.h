// What a test asks of the simulator's runtime.
#pragma once

#include <cstdint>

namespace fenceline::testing {

enum class Judge : uint8_t { kFormal, kGfx942 };

// As the flags of `fenceline check`.
struct Options {
  uint32_t gpus = 8;
  uint64_t schedules = 0;  // 0 for the default.
  uint64_t seed = 0;
  uint32_t jobs = 0;  // 0 for one on each core.
  bool exhaustive = false;
  uint32_t compute_units = 0;  // 0 means as many as the program's GPU has.
  uint32_t hardware_queues = 4;
  uint64_t max_iterations = 200'000'000;
  uint32_t max_seconds = 60;
  uint64_t max_threads = 1'000'000'000;
  uint32_t max_memory = 0;  // 0 for the default.
  uint32_t max_output = 256;
  Judge judge = Judge::kFormal;
};

namespace detail {

// The program and the runtime have heaps of their own, so nothing here owns memory.
struct Request {
  Options options;
  const char* kind;  // Of the finding that is expected. Null if none is.
  void* context;
  void (*run)(void* context);
  void (*answer)(void* context, bool passed, const char* report);
};

}  // namespace detail
}  // namespace fenceline::testing
