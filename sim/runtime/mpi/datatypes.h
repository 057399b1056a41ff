// The layouts of MPI's buffers, and the operations on their elements.
#pragma once

#include "sim/runtime/mpi/call.h"

namespace fenceline::mpi {

struct Datatype {
  MPI_Datatype basic = nullptr;
  Number number{};
  std::vector<Stretch> stretches;  // From the start of one element, which they may lie before.
  uint64_t size = 0;
  int64_t lower_bound = 0;
  int64_t extent = 0;
  bool is_committed = false;
};

const Datatype& datatype(const Call& call, MPI_Datatype handle);

// The bytes of `count` elements, from the one at index `first` on.
std::vector<Stretch> layout(const Call& call, uintptr_t start, int64_t count, MPI_Datatype type,
                            int64_t first = 0);
// The same for a buffer of this process, which is checked.
std::vector<Stretch> buffer(const Call& call, const void* start, int64_t count, MPI_Datatype type,
                            int64_t first = 0);

// Such as "MPI_FLOAT".
std::string_view name_of(MPI_Datatype basic);

// Of a predefined operation.
Combination combination(const Call& call, MPI_Op operation, const Datatype& type);
// Makes the share one of a reduction.
void reduce_with(const Call& call, MPI_Op operation, MPI_Datatype type, Share& share);

}  // namespace fenceline::mpi
