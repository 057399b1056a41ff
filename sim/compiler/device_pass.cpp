#include "sim/compiler/device_pass.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "sim/compiler/arguments.h"
#include "sim/compiler/assembly.h"
#include "sim/compiler/atomics.h"
#include "sim/compiler/barriers.h"
#include "sim/compiler/builtin.h"
#include "sim/compiler/convergence.h"
#include "sim/compiler/flatten.h"
#include "sim/compiler/foreign_ir.h"
#include "sim/compiler/gpu_layout.h"
#include "sim/compiler/intrinsics.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/marks.h"
#include "sim/compiler/strided_reads.h"
#include "sim/compiler/toolchain.h"
#include "sim/compiler/uses.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool is_in_runtime(StringRef function) {
  return function.starts_with("fenceline") || function.starts_with("__ockl_printf_") ||
         function.starts_with("__ockl_fprintf_");
}

// AMD's device libraries, for the functions in them that only compute.
class MathLibraries {
 public:
  explicit MathLibraries(LLVMContext& context) : context_(context) {}

  bool defines(StringRef function) {
    const char* library = library_of(function);
    if (!library) return false;
    std::unique_ptr<Module>& module = modules_[library];
    if (!module) module = load_lazily(device_library(library), context_);
    return module->getFunction(function) != nullptr;
  }

  void link_into(Module& device) {
    for (auto& [name, module] : modules_) {
      // The runtime's own versions must not be replaced.
      for (Function& function : *module) {
        if (is_in_runtime(function.getName())) function.setName(function.getName() + ".unused");
      }
      module->setDataLayout(device.getDataLayout());
      Linker::linkModules(device, std::move(module), Linker::LinkOnlyNeeded);
    }
    // The oldest ISA with fast FMA keeps the libraries off instructions that are not modelled.
    for (GlobalVariable& option : device.globals()) {
      if (!option.getName().starts_with("__oclc_")) continue;
      uint64_t value = option.getName() == "__oclc_ISA_version" ? 9000 : 0;
      if (option.getName().contains("sqrt32") || option.getName().contains("size64")) value = 1;
      option.setInitializer(ConstantInt::get(option.getValueType(), value));
      option.setLinkage(GlobalValue::InternalLinkage);
    }
  }

 private:
  static const char* library_of(StringRef function) {
    if (function.starts_with("__ocml_")) return "ocml";
    if (!function.consume_front("__ockl_")) return nullptr;
    const std::array kPure{"mul24_", "mul_hi_", "clz_",      "ctz_",     "sadd_",   "sdot",
                           "udot",   "fdot2",   "popcount_", "add_sat_", "sub_sat_"};
    return any_of(kPure, [&](StringRef prefix) { return function.starts_with(prefix); }) ? "ockl"
                                                                                         : nullptr;
  }

  LLVMContext& context_;
  std::map<std::string, std::unique_ptr<Module>> modules_;
};

// Translates builtins, and refuses every call that nothing will define.
void lower_calls(Unit& unit, Function& function, MathLibraries& libraries) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallInst>(instruction);
    const auto* callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (!callee || !callee->isDeclaration() || lower_builtin(unit, *call)) continue;
    const StringRef name = callee->getName();
    const bool portable = callee->isIntrinsic() && !name.starts_with("llvm.amdgcn.") &&
                          !name.contains("_register") && !name.starts_with("llvm.stack");
    if (portable || is_in_runtime(name) || libraries.defines(name)) continue;
    Builder builder(call);
    unit.emit_unsupported(
        builder,
        (callee->isIntrinsic() ? "the intrinsic " : "the device function ") + readable_name(name));
    replace(*call, nullptr);
  }
  remove_buffer_resources(function);
}

// The device library moves the bytes of every SHMEM-style put and get in one function.
bool is_in_transfer(const Instruction& access) {
  for (const DILocation* at = access.getDebugLoc().get(); at; at = at->getInlinedAt()) {
    if (at->getScope()->getSubprogram()->getName().starts_with("fenceline_carry")) return true;
  }
  return false;
}

void lower_accesses(Unit& unit, Function& function, const std::vector<GlobalVariable*>& shared) {
  const auto emit = [&](Builder& builder, Site site, Operands operands) {
    if (const auto* address = dyn_cast_or_null<PtrToIntInst>(operands.address)) {
      site.shared_variable = shared_variable_of(address->getPointerOperand(), shared);
    }
    return emit_suspension(unit, builder, std::move(site), operands);
  };
  for (Instruction* instruction : instructions_of(function)) {
    const std::optional<PlainAccess> access = marked_access(*instruction);
    if (!access) {
      lower_atomic(unit, *instruction, Side::kDevice, emit);
      continue;
    }
    Site site{.typed = access->typed,
              .nontemporal = access->nontemporal,
              .redundant = is_from_triton(*function.getParent()),
              .in_transfer = is_in_transfer(*instruction)};
    if (!access->from || !access->to) {
      site.shared_variable = shared_variable_of(access->from ? access->from : access->to, shared);
    }
    Builder builder(instruction);
    emit_check(builder, "fenceline_", unit.emit_site(builder, site), *access);
    instruction->eraseFromParent();
  }
}

KernelInfo describe(Unit& unit, Function& kernel) {
  KernelInfo info{.symbol = kernel.getName().str(),
                  .name = readable_name(kernel.getName()),
                  .wave_size = unit.manifest.wave_size};
  const StringRef bounds = kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  bounds.split(',').second.getAsInteger(10, info.max_threads);
  for (const Instruction* instruction : instructions_of(kernel)) {
    const auto site = suspension_site(*instruction);
    info.has_atomics |= site && is_atomic(unit[*site].op);
    info.signals |= site && may_signal(unit[*site].op);
  }
  return info;
}

void instrument(Unit& unit, Function& function, const DeviceGlobals& globals,
                MathLibraries& libraries, DeviceSymbols& symbols) {
  const bool kernel = is_kernel(function);
  const size_t first_site = unit.manifest.sites.size();
  check_uses_of_copies(unit, function);
  lower_assembly(unit, function);
  lower_barriers_and_waits(unit, function);
  saturate_halves(function);
  lower_calls(unit, function, libraries);
  lower_accesses(unit, function, globals.shared_in(function));
  if (!kernel) refuse_suspensions(unit, function);

  normalize_loops(function);
  if (kernel) add_joins(unit, function);
  add_back_edges(unit, function, kernel);
  if (kernel) number_positions(unit, function);
  hoist_strided_reads(function);
  if (kernel) read_arguments_in_place(function);
  check_private_bounds(unit, function);
  globals.expand_constants(&function);

  if (!kernel) return globals.rebind(function);
  KernelInfo info = describe(unit, function);
  info.first_site = first_site;
  info.sites = unit.manifest.sites.size() - first_site;
  globals.describe_shared(function, info);
  globals.rebind(function);
  symbols.kernels.push_back(make_coroutine(unit, function, info)->getName().str());
  unit.manifest.kernels.push_back(std::move(info));
}

// Attributes are promises to the optimiser, which a faulty program breaks. Those that say how a
// value is passed stay.
AttributeList passing_only(LLVMContext& context, const AttributeList& list, unsigned parameters) {
  const auto kept = [&](const AttributeSet& set) {
    AttrBuilder builder(context);
    for (const auto kind :
         {Attribute::ByVal, Attribute::StructRet, Attribute::ZExt, Attribute::SExt}) {
      if (set.hasAttribute(kind)) builder.addAttribute(set.getAttribute(kind));
    }
    return AttributeSet::get(context, builder);
  };
  SmallVector<AttributeSet> sets;
  for (unsigned i = 0; i < parameters; ++i) sets.push_back(kept(list.getParamAttrs(i)));
  return AttributeList::get(context, {}, kept(list.getRetAttrs()), sets);
}

void retarget(Function& function) {
  LLVMContext& context = function.getContext();
  const bool coroutine = function.isPresplitCoroutine();
  function.setAttributes(passing_only(context, function.getAttributes(), function.arg_size()));
  function.setCallingConv(CallingConv::C);
  function.setVisibility(GlobalValue::DefaultVisibility);
  function.setDoesNotThrow();
  if (function.isDeclaration()) {
    function.setDSOLocal(false);
    function.setSubprogram(nullptr);
    return function.addFnAttr(Attribute::NonLazyBind);
  }
  if (coroutine) function.setPresplitCoroutine();
  if (!coroutine) function.setLinkage(GlobalValue::InternalLinkage);
  function.setUWTableKind(UWTableKind::Default);
  if (has_fused_multiply_add()) function.addFnAttr("target-features", "+avx2,+fma,+f16c");
  for (Instruction* instruction : instructions_of(function)) {
    instruction->dropUnknownNonDebugMetadata(LLVMContext::MD_prof);
    auto* call = dyn_cast<CallInst>(instruction);
    if (!call) continue;
    call->setCallingConv(CallingConv::C);
    call->setAttributes(passing_only(context, call->getAttributes(), call->arg_size()));
  }
}

std::vector<Function*> definitions_in(Module& module) {
  std::vector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  return functions;
}

}  // namespace

DeviceSymbols translate_device(Unit& unit, Module& device, const Module& host) {
  flatten(device);
  DeviceGlobals globals(unit, device);
  MathLibraries libraries(device.getContext());
  DeviceSymbols symbols;
  for (Function* function : definitions_in(device)) {
    instrument(unit, *function, globals, libraries, symbols);
  }
  globals.finish(symbols);

  const std::vector<Function*> instrumented = definitions_in(device);
  libraries.link_into(device);
  for (Function* function : definitions_in(device)) {
    if (!is_contained(instrumented, function)) {
      promote_locals(*function);
      lower_calls(unit, *function, libraries);
    }
    lower_gpu_layout(unit, *function);
  }

  for (Function& function : make_early_inc_range(device)) {
    if (function.isDeclaration() && function.use_empty()) {
      function.eraseFromParent();
    } else if (!function.isIntrinsic()) {
      retarget(function);
    }
  }
  for (GlobalVariable& global : device.globals()) {
    if (!global.getName().starts_with("fenceline")) global.setLinkage(GlobalValue::InternalLinkage);
  }
  for (NamedMDNode& node : make_early_inc_range(device.named_metadata())) {
    if (node.getName() != "llvm.dbg.cu") device.eraseNamedMetadata(&node);
  }
  device.setDataLayout(host.getDataLayout());
  device.setTargetTriple(host.getTargetTriple());
  return symbols;
}

}  // namespace fenceline::compiler
