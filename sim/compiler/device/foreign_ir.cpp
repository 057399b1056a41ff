#include "sim/compiler/device/foreign_ir.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/device/spare_loads.h"
#include "sim/compiler/ir.h"
#include "sim/compiler/masked_access.h"
#include "sim/support/compile_error.h"
#include "sim/support/files.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Triton's users cannot choose the failure order, and the GPU's code is the same with either.
void let_failed_swaps_acquire(Module& module) {
  for (Function& function : module) {
    for (Instruction* instruction : instructions_of(function)) {
      if (auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction))
        swap->setFailureOrdering(
            AtomicCmpXchgInst::getStrongestFailureOrdering(swap->getSuccessOrdering()));
    }
  }
}

// Each of Triton's loads from global memory is of values. Clang says that with a type tag.
void mark_loads_as_typed(Module& module) {
  MDBuilder builder(module.getContext());
  MDNode* type = builder.createTBAAScalarTypeNode("element", builder.createTBAARoot("triton"));
  for (Function& function : module) {
    for (Instruction* instruction : instructions_of(function)) {
      const auto* load = dyn_cast<LoadInst>(instruction);
      if (load && load->getPointerAddressSpace() == kGlobalSpace)
        instruction->setMetadata(LLVMContext::MD_tbaa,
                                 builder.createTBAAStructTagNode(type, type, 0));
    }
  }
}

}  // namespace

// Triton makes its LLVM IR with MLIR, which gives every module this name.
bool is_from_triton(const Module& module) {
  return module.getSourceFileName() == "LLVMDialectModule";
}

std::unique_ptr<Module> load_foreign(const std::string& file, LLVMContext& context) {
  const std::string original = read_file(file);
  StringRef text(original);
  text.consume_front("\xef\xbb\xbf");

  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text, file), {});
  SMDiagnostic problem;
  auto module = std::make_unique<Module>(file, context);
  const auto gpu_layout = [](StringRef /*triple*/, StringRef /*stated*/) {
    return Triple("amdgcn-amd-amdhsa").computeDataLayout();
  };
  // Upgrading the debug information would end the process on an invalid module.
  if (LLParser(text, sources, problem, module.get(), nullptr, context).Run(false, gpu_layout))
    throw CompileError(file + ":" + std::to_string(problem.getLineNo()) +
                       ": error: LLVM 22 cannot read this: " + problem.getMessage().str() + "\n");
  if (!module->getTargetTriple().isAMDGCN() || none_of(*module, is_kernel))
    throw CompileError("fenceline: " + file + " has no kernel for an AMD GPU\n");
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(*module, &stream))
    throw CompileError("fenceline: " + file + " is not valid for LLVM 22:\n" + problems);
  for (Function& function : *module) expand_masked_accesses(function);
  if (is_from_triton(*module)) {
    for (Function& function : *module) remove_spare_loads(function);
    mark_loads_as_typed(*module);
    let_failed_swaps_acquire(*module);
  }
  return module;
}

}  // namespace fenceline::compiler
