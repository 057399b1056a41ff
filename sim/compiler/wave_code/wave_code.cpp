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

void make_wave_code(Unit& unit, Module& device, std::vector<std::string>& copies) {
  // In values that vary. Each takes about a millisecond to compile.
  constexpr size_t kMostInKernel = 800;
  constexpr size_t kMostInUnit = 5000;
  size_t spent = 0;
  for (std::string& name : copies) {
    Function* copy = device.getFunction(name);
    if (!copy) continue;
    const size_t allowed = std::min(kMostInKernel, kMostInUnit - spent);
    size_t left = allowed;
    prepare_copy(unit, *copy);
    Function* wide = run_under_masks(unit, *copy, left);
    spent += allowed - left;
    if (wide) {
      wide->takeName(copy);
      wide->setSubprogram(copy->getSubprogram());
      make_coroutine(unit, *wide);
    } else {
      name.clear();
    }
    copy->eraseFromParent();
  }
}

}  // namespace fenceline::compiler
