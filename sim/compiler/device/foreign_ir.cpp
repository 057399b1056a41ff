#include "sim/compiler/device/foreign_ir.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/ir.h"
#include "sim/compiler/masked_access.h"
#include "sim/support/compile_error.h"
#include "sim/support/files.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Its size operand has grown to 64 bits, so it is set aside under a name that means nothing.
constexpr const char* kLaterResource = "later.make.buffer.rsrc";

// Quoted text, which is every second piece, stays as it is.
std::string in_older_syntax(StringRef line) {
  static const auto kChanges = std::to_array<std::pair<Regex, std::string>>({
      {Regex(" (captures|initializes|denormal_fpenv|dead_on_return)\\(([^()]|\\([^()]*\\))*\\)"),
       ""},
      {Regex(" (samesign|dead_on_return|nocreateundeforpoison|nodivergencesource)([ ,)]|$)"),
       "\\2"},
      {Regex(", (errnomem|target_mem[0-9]*): [a-z]+"), ""},
      {Regex("memory\\((errnomem|target_mem[0-9]*): [a-z]+\\)"), ""},
      {Regex(", (atomGroup|atomRank|keyInstructions): [a-z0-9]+"), ""},
      {Regex("@llvm\\.amdgcn\\.make\\.buffer\\.rsrc\\.p8"), std::string("@") + kLaterResource},
  });
  // The GPU's own layout is set afterwards, and lifetimes and variables' places are not needed.
  if (line.starts_with("target datalayout") || line.contains("@llvm.lifetime.") ||
      line.ltrim().starts_with("#dbg_"))
    return "";
  std::string text;
  bool quoted = false;
  for (const StringRef piece : split(line, '"')) {
    std::string changed = piece.str();
    for (const auto& [pattern, replacement] : kChanges) {
      while (!quoted && pattern.match(changed)) changed = pattern.sub(replacement, changed);
    }
    text += changed + '"';
    quoted = !quoted;
  }
  text.pop_back();
  return text;
}

void restore_resources(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!function.getName().starts_with(kLaterResource) || function.arg_size() != 4) continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto& call = *cast<CallInst>(user);
      Builder builder(&call);
      Value* base = call.getArgOperand(0);
      replace(call, builder.CreateIntrinsic(
                        Intrinsic::amdgcn_make_buffer_rsrc, {base->getType()},
                        {base, call.getArgOperand(1),
                         builder.CreateTrunc(call.getArgOperand(2), builder.getInt32Ty()),
                         call.getArgOperand(3)}));
    }
    function.eraseFromParent();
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

constexpr const char* kGpuLayout =
    "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-"
    "p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
    "v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";

}  // namespace

// Triton makes its LLVM IR with MLIR, which gives every module this name.
bool is_from_triton(const Module& module) {
  return module.getSourceFileName() == "LLVMDialectModule";
}

std::unique_ptr<Module> load_foreign(const std::string& file, LLVMContext& context) {
  const std::string original = read_file(file);
  StringRef rest(original);
  rest.consume_front("\xef\xbb\xbf");
  std::string text;
  for (const StringRef line : split(rest, '\n')) text += in_older_syntax(line.rtrim('\r')) + "\n";

  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text, file), {});
  SMDiagnostic problem;
  auto module = std::make_unique<Module>(file, context);
  module->setDataLayout(kGpuLayout);
  // Upgrading the debug information would end the process on an invalid module.
  if (LLParser(text, sources, problem, module.get(), nullptr, context).Run(false))
    throw CompileError(file + ":" + std::to_string(problem.getLineNo()) +
                       ": error: LLVM 19 cannot read this: " + problem.getMessage().str() + "\n");
  if (!StringRef(module->getTargetTriple()).starts_with("amdgcn") || none_of(*module, is_kernel))
    throw CompileError("fenceline: " + file + " has no kernel for an AMD GPU\n");
  restore_resources(*module);
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(*module, &stream))
    throw CompileError("fenceline: " + file + " is not valid for LLVM 19:\n" + problems);
  for (Function& function : *module) expand_masked_accesses(function);
  if (is_from_triton(*module)) mark_loads_as_typed(*module);
  return module;
}

}  // namespace fenceline::compiler
