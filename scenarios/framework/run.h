// What a scenario's body is given on each rank: its arguments, its world and its oracle.
#pragma once

#include <fenceline/device/world.h>

#include "parameters.h"

namespace fenceline::scenario {

// An expected value, and how far from it a result may lie. Long double holds any int64 exactly.
struct Within {
  // NaN is never admitted.
  bool admits(long double result) const {
    return result == value || (result - value <= bound && value - result <= bound);
  }

  long double value = 0;
  long double bound = 0;
};

class Run : public Arguments {
 public:
  Run(const Arguments& arguments, device::World& world) : Arguments(arguments), world(world) {}

  // Waits for the rank's GPU, and throws unless element i equals expected(i), or lies Within it.
  template <class T, class Expected>
  void expect(const std::string& name, const T* on_gpu, size_t count, Expected expected,
              device::Caller caller = device::Caller::current()) {
    const std::vector<T> results = world.read(on_gpu, count, caller);
    const auto result = [&](size_t i) { return widen(results[i]); };
    const auto wanted = [&](size_t i) {
      if constexpr (std::is_same_v<decltype(expected(i)), Within>) {
        return expected(i);
      } else {
        return Within{widen(expected(i))};
      }
    };
    compare(name, count, result, wanted, caller);
  }

  // Collective. With --timed-calls, calls `enqueue` that often, and prints the calls' time and
  // bandwidth. `bytes` is the larger of a rank's input and output.
  void time(size_t bytes, const std::function<void()>& enqueue);

  size_t values_compared() const { return compared_; }

  device::World& world;

 private:
  template <class T>
  static long double widen(T value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<long double>(value);
    } else {
      return static_cast<float>(value);
    }
  }

  void compare(const std::string& name, size_t count,
               const std::function<long double(size_t)>& result,
               const std::function<Within(size_t)>& expected, device::Caller caller);

  size_t compared_ = 0;
};

}  // namespace fenceline::scenario
