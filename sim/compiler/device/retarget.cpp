#include "sim/compiler/device/retarget.h"

#include "sim/compiler/driver/toolchain.h"
#include "sim/compiler/ir.h"
#include "sim/compiler/taints/twins.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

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

void retarget_function(Function& function) {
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
  if (!coroutine && !is_twin(function)) function.setLinkage(GlobalValue::InternalLinkage);
  function.setUWTableKind(UWTableKind::Default);
  if (has_fused_multiply_add()) function.addFnAttr("target-features", "+avx2,+fma,+f16c,+popcnt");
  for (Instruction* instruction : instructions_of(function)) {
    instruction->dropUnknownNonDebugMetadata(LLVMContext::MD_prof);
    auto* call = dyn_cast<CallInst>(instruction);
    if (!call) continue;
    call->setCallingConv(CallingConv::C);
    call->setAttributes(passing_only(context, call->getAttributes(), call->arg_size()));
  }
}

}  // namespace

void retarget(Module& device, const Module& host) {
  for (Function& function : make_early_inc_range(device)) {
    if (function.isDeclaration() && function.use_empty()) {
      function.eraseFromParent();
    } else if (!function.isIntrinsic()) {
      retarget_function(function);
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
}

}  // namespace fenceline::compiler
