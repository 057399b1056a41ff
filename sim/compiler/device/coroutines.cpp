#include "sim/compiler/device/coroutines.h"

#include <llvm/Transforms/Coroutines/CoroSplit.h>
#include <llvm/Transforms/Coroutines/MaterializationUtils.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

struct OnlyCoroutines : PassInfoMixin<OnlyCoroutines> {
  PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    return function.isPresplitCoroutine() ? passes.run(function, analyses)
                                          : PreservedAnalyses::all();
  }

  FunctionPassManager passes;
};

bool is_cheap_to_repeat(Instruction& instruction) {
  // Wave code spreads one value over all lanes in two such steps.
  const bool spreads = isa<InsertElementInst, ShuffleVectorInst>(instruction);
  return (spreads || coro::isTriviallyMaterializable(instruction)) && !instruction.isIntDivRem() &&
         !instruction.getType()->isFPOrFPVectorTy() &&
         count_if(instruction.operands(), [](const Value* one) { return !isa<Constant>(one); }) <=
             1;
}

}  // namespace

void split_coroutines_early(PassBuilder& builder) {
  builder.registerCGSCCOptimizerLateEPCallback([&builder](CGSCCPassManager& passes,
                                                          OptimizationLevel level) {
    passes.addPass(createCGSCCToFunctionPassAdaptor(OnlyCoroutines{
        .passes = builder.buildFunctionSimplificationPipeline(level, ThinOrFullLTOPhase::None)}));
    passes.addPass(CoroSplitPass(is_cheap_to_repeat, true));
  });
}

}  // namespace fenceline::compiler
