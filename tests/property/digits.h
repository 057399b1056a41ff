// For generated programs in which any number is a valid instruction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace fenceline::test {

// Takes an instruction apart into choices.
class Digits {
 public:
  explicit Digits(uint64_t number) : rest_(number) {}

  uint64_t below(uint64_t count) { return std::exchange(rest_, rest_ / count) % count; }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  uint64_t rest_;
};

}  // namespace fenceline::test
