// For generated programs in which any number is a valid instruction.
#pragma once

#include <rapidcheck.h>

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace fenceline::test {

// `scale` sets how long programs get.
inline rc::Gen<std::vector<uint64_t>> instructions(double scale) {
  return rc::gen::scale(scale, rc::gen::container<std::vector<uint64_t>>(rc::gen::resize(
                                   rc::kNominalSize, rc::gen::arbitrary<uint64_t>())));
}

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
