// A second form of a kernel, in which a wavefront's lanes run together under a mask, as vector
// code. It takes the same steps and computes the same values as the lanes would one by one.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// Of a kernel whose checks are still plain calls. Returns the name of the copy, or nothing if the
// kernel is too large.
std::string copy_for_wave_code(llvm::Function& kernel);

// Once the copies have the host's conventions. One that does what wave code cannot, or would take
// too long to compile, is erased with its name.
void make_wave_code(Unit& unit, llvm::Module& device, std::vector<std::string>& copies);

}  // namespace fenceline::compiler
