// Python compiles kernels and computes tensors outside the run, where calls of the C library are
// real.
#pragma once

#include "sim/runtime/process.h"

namespace fenceline::python {

// While it lives, the thread is outside the run, or inside it again.
class Side {
 public:
  explicit Side(bool is_inside);
  Side(const Side&) = delete;
  ~Side();

 private:
  bool was_inside_;
};

}  // namespace fenceline::python
