#include "sim/compiler/wave_code/wave_code.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/compiler/wave_code/masks.h"
#include "sim/compiler/wave_code/preparation.h"

namespace fenceline::compiler {

using namespace llvm;

std::string copy_for_wave_code(Function& kernel) {
  constexpr unsigned kMostInstructions = 4000;
  if (!has_fused_multiply_add() || kernel.getInstructionCount() > kMostInstructions) return "";
  ValueToValueMapTy copies;
  std::vector<Argument> same;
  Function* copy = make_entry(*CloneFunction(&kernel, copies), same);
  copy->setName(kernel.getName() + ".wave");
  return copy->getName().str();
}

bool make_wave_code(Unit& unit, Function& copy) {
  prepare_copy(unit, copy);
  Function* wide = run_under_masks(unit, copy);
  if (wide) {
    wide->takeName(&copy);
    wide->setSubprogram(copy.getSubprogram());
  }
  copy.eraseFromParent();
  if (wide) make_coroutine(unit, *wide);
  return wide != nullptr;
}

}  // namespace fenceline::compiler
