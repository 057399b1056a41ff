// The litmus tests, and what the simulator's exhaustive search finds for each. A test holds this
// table to that search.
#pragma once

#include <fenceline/device/backend/backend.h>

#include <string>
#include <vector>

namespace litmus {

using fenceline::device::Order;
using fenceline::device::Scope;

enum class Shape { kMessagePassing, kStoreBuffering, kCoherence, kIriw };

// An outcome has a bit for each load, the first one lowest. Both locations go from 0 to 1.
struct Facts {
  const char* name;
  int roles;
  int loads;
  int weak;            // The one outcome that no interleaving gives.
  Order forbidden_by;  // This order and all stronger ones.
};

constexpr Facts kFacts[] = {{"message-passing", 2, 2, 0b01, Order::kAcqRel},
                            {"store-buffering", 2, 2, 0b00, Order::kSeqCst},
                            {"coherence", 2, 2, 0b01, Order::kRelaxed},
                            {"iriw", 4, 4, 0b0101, Order::kSeqCst}};

struct Test {
  const Facts& facts() const { return kFacts[static_cast<int>(shape)]; }
  bool allows(int outcome) const { return outcome != facts().weak || order < facts().forbidden_by; }

  std::string name() const {
    const char* strength = order == Order::kRelaxed  ? "relaxed"
                           : order == Order::kAcqRel ? "acq-rel"
                                                     : "seq-cst";
    const char* reach = scope == Scope::kWorkgroup ? "workgroup"
                        : scope == Scope::kAgent   ? "agent"
                                                   : "system";
    return std::string(facts().name) + "/" + strength + "/" + reach;
  }

  std::string spell(int outcome) const {
    std::string values;
    for (int load = 0; load < facts().loads; ++load)
      values += (outcome >> load & 1) != 0 ? '1' : '0';
    return values;
  }

  Shape shape;
  Order order;  // With kAcqRel, stores release and loads acquire.
  Scope scope;  // The threads are as far apart as this allows.
};

inline std::vector<Test> all_tests() {
  std::vector<Test> tests;
  for (const Shape shape :
       {Shape::kMessagePassing, Shape::kStoreBuffering, Shape::kCoherence, Shape::kIriw}) {
    for (const Order order : {Order::kRelaxed, Order::kAcqRel, Order::kSeqCst}) {
      for (const Scope scope : {Scope::kWorkgroup, Scope::kAgent, Scope::kSystem})
        tests.push_back({shape, order, scope});
    }
  }
  return tests;
}

// One thread's part. Each stores its loads' values in `seen` only when all of them are done.
template <Order O, Scope S>
__device__ void play(Shape shape, int role, int* x, int* y, int* seen) {
  namespace backend = fenceline::device::detail::backend;
  const auto write = [](int* word) {
    backend::store<(O == Order::kAcqRel ? Order::kRelease : O), S>(word, 1);
  };
  const auto read = [](const int* word) {
    return backend::load<(O == Order::kAcqRel ? Order::kAcquire : O), S>(word);
  };
  const auto read_two = [&](const int* first, const int* second, int* into) {
    const int a = read(first);
    const int b = read(second);
    into[0] = a;
    into[1] = b;
  };
  if (shape == Shape::kStoreBuffering) {
    write(role == 0 ? x : y);
    seen[role] = read(role == 0 ? y : x);
  } else if (shape == Shape::kIriw) {
    if (role < 2) write(role == 0 ? x : y);
    if (role >= 2) read_two(role == 2 ? x : y, role == 2 ? y : x, seen + 2 * (role - 2));
  } else if (role == 0) {
    write(x);
    if (shape == Shape::kMessagePassing) write(y);
  } else {
    read_two(shape == Shape::kMessagePassing ? y : x, x, seen);
  }
}

}  // namespace litmus
