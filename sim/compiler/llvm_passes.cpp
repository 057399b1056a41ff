#include "sim/compiler/llvm_passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/ToolOutputFile.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "sim/compiler/device/coroutines.h"
#include "sim/compiler/device/lane_loops.h"
#include "sim/compiler/host/economy.h"
#include "sim/compiler/taints/twins.h"
#include "sim/support/compile_error.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

struct Pipeline {
  explicit Pipeline(TargetMachine* target = nullptr) : builder(target, {}, {}, &callbacks) {
    skip_optnone.registerCallbacks(callbacks);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  void run(StringRef text, Function& function) {
    FunctionPassManager passes;
    cantFail(builder.parsePassPipeline(passes, text));
    passes.run(function, functions);
  }

  void run(StringRef text, Module& module) {
    ModulePassManager passes;
    cantFail(builder.parsePassPipeline(passes, text));
    passes.run(module, modules);
  }

  PassInstrumentationCallbacks callbacks;
  OptNoneInstrumentation skip_optnone{false};
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
};

std::unique_ptr<Module> loaded(std::unique_ptr<Module> module, const SMDiagnostic& problem) {
  if (module) return module;
  throw CompileError("fenceline: cannot read " + problem.getFilename().str() + ": " +
                     problem.getMessage().str() + "\n");
}

std::unique_ptr<TargetMachine> target_of(const Module& module) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (!target) throw CompileError("fenceline: " + error + "\n");
  TargetOptions options;
  options.UseInitArray = true;
  options.TrapUnreachable = true;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(module.getTargetTriple(), "x86-64", "", options, Reloc::PIC_));
}

bool fold_branches(Function& function) {
  bool changed = false;
  for (BasicBlock& block : function) changed |= ConstantFoldTerminator(&block, true);
  changed |= EliminateUnreachableBlocks(function);
  for (BasicBlock& block : make_early_inc_range(function)) {
    changed |= MergeBlockIntoPredecessor(&block);
  }
  return changed;
}

}  // namespace

std::unique_ptr<Module> load_lazily(const std::filesystem::path& path, LLVMContext& context) {
  SMDiagnostic problem;
  return loaded(getLazyIRFileModule(path.string(), problem, context), problem);
}

std::unique_ptr<Module> load(const std::filesystem::path& path, LLVMContext& context) {
  SMDiagnostic problem;
  return loaded(parseIRFile(path.string(), problem, context), problem);
}

void promote_locals(Function& function) {
  Pipeline pipeline;
  do {
    pipeline.functions.clear();
    pipeline.run("sroa<preserve-cfg>,instsimplify", function);
  } while (fold_branches(function));
}

void normalize_loops(Function& function) {
  Pipeline().run("lower-switch,fix-irreducible", function);
  // Given several back edges, loop-simplify may make an inner loop of one, and a `continue` would
  // then stop the other lanes from finishing their iteration.
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<std::pair<BasicBlock*, SmallVector<BasicBlock*>>> back_edges;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    loop->getLoopLatches(
        back_edges.emplace_back(loop->getHeader(), SmallVector<BasicBlock*>{}).second);
  }
  for (const auto& [header, latches] : back_edges) {
    if (latches.size() > 1) SplitBlockPredecessors(header, latches, "latch");
  }
  Pipeline().run("loop-simplify", function);
}

// A pipeline without a target takes none of them for an instruction of the processor.
void scalarize_masked_intrinsics(Function& function) {
  Pipeline().run("scalarize-masked-mem-intrin", function);
}

void remove_dead_code(Function& function) { Pipeline().run("mem2reg,adce", function); }

void simplify_branches(Function& function) { Pipeline().run("sccp,simplifycfg,dce", function); }

void prepare_for_widening(Function& function) {
  Pipeline().run(
      "sroa<preserve-cfg>,lower-expect,lower-switch,scalarizer<load-store;no-variable-insert-"
      "extract>,early-cse,dce,break-"
      "crit-edges,"
      "loop-simplify,lcssa",
      function);
}

void inline_small_functions(Module& module) {
  Pipeline().run(
      "function(sroa<preserve-cfg>),always-inline,cgscc(inline,function(sroa<preserve-cfg>)),"
      "globaldce",
      module);
}

void remove_unused_globals(Module& module) { Pipeline().run("globaldce", module); }

void make_native(Module& module) {
  module.setTargetTriple(Triple("x86_64-pc-linux-gnu"));
  module.setDataLayout(target_of(module)->createDataLayout());
  module.setPICLevel(PICLevel::BigPIC);
}

void emit_object(Module& module, const std::filesystem::path& path, Effort effort) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module, &stream)) {
    throw CompileError("fenceline: internal error: the translated code is invalid:\n" + problems);
  }
  const std::unique_ptr<TargetMachine> target = target_of(module);
  Twins twins(module);
  Pipeline optimiser(target.get());
  split_coroutines_early(optimiser.builder);
  optimiser.run("default<O2>", module);
  guard_host_hooks_in_loops(module);
  add_lane_loops(module);
  twins.connect();

  std::error_code error;
  ToolOutputFile file(path.string(), error, sys::fs::OF_None);
  if (!error) {
    if (effort == Effort::kQuickCompile) target->setOptLevel(CodeGenOptLevel::None);
    legacy::PassManager passes;
    target->addPassesToEmitFile(passes, file.os(), nullptr, CodeGenFileType::ObjectFile);
    passes.run(module);
    file.os().flush();
    error = file.os().error();
    file.os().clear_error();
  }
  if (error) {
    throw CompileError("fenceline: cannot write " + path.string() + ": " + error.message() + "\n");
  }
  file.keep();
}

}  // namespace fenceline::compiler
