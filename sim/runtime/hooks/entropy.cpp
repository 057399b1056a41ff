// Stands in for the hardware's random numbers, so that runs repeat.
#include <random>

#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {
namespace {

struct Entropy {
  std::mt19937 generator;
};

}  // namespace

// The compiler sends std::random_device here.
FENCELINE_EXPORT unsigned fenceline_random_device() {
  return ProcessGroup::current()->state<Entropy>().generator();
}

}  // namespace fenceline
