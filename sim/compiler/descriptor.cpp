#include "sim/compiler/descriptor.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/abi/manifest.h"
#include "sim/compiler/device/relocatable.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// The linker gathers a pointer to each unit's descriptor in this section.
constexpr const char* kModuleSection = "fenceline_modules";
// Before every constructor of the program's own.
constexpr int kBootPriority = 100;

GlobalVariable* add_global(Module& module, Constant* value, bool constant = true) {
  return new GlobalVariable(module, value->getType(), constant, GlobalValue::InternalLinkage, value,
                            "fenceline.table");
}

GlobalVariable* add_table(Module& module, const std::vector<std::string>& names) {
  auto* pointer = PointerType::get(module.getContext(), 0);
  std::vector<Constant*> entries;
  for (const std::string& name : names) {
    GlobalValue* value = module.getNamedValue(name);
    if (value) value->setLinkage(GlobalValue::InternalLinkage);
    entries.push_back(value ? ConstantExpr::getPointerBitCastOrAddrSpaceCast(value, pointer)
                            : ConstantPointerNull::get(pointer));
  }
  return add_global(module, ConstantArray::get(ArrayType::get(pointer, entries.size()), entries));
}

// Clang's own registration code then hands the descriptor to the runtime.
void stand_in_for_fat_binary(Module& module, Constant* descriptor) {
  for (GlobalVariable& global : make_early_inc_range(module.globals())) {
    if (global.isDeclaration() && global.getName().starts_with("__hip_fatbin")) {
      global.replaceAllUsesWith(descriptor);
      global.eraseFromParent();
    } else if (global.isDeclaration() && global.getName().starts_with("__hip_gpubin_handle")) {
      global.setInitializer(Constant::getNullValue(global.getValueType()));
      global.setLinkage(GlobalValue::InternalLinkage);
    } else if (global.getName().starts_with("__hip_cuid")) {
      global.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

void add_boot_call(Module& module, GlobalVariable* descriptor) {
  GlobalVariable* entry = add_global(module, descriptor, false);
  entry->setSection(kModuleSection);
  appendToUsed(module, {entry});

  Builder builder(module.getContext());
  Function* boot = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                    GlobalValue::InternalLinkage, "fenceline.boot", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", boot));
  const auto bound = [&](const std::string& prefix) {
    auto* symbol =
        cast<GlobalVariable>(module.getOrInsertGlobal(prefix + kModuleSection, builder.getPtrTy()));
    symbol->setVisibility(GlobalValue::HiddenVisibility);
    return symbol;
  };
  call_hook(builder, "fenceline_boot", builder.getVoidTy(), {bound("__start_"), bound("__stop_")});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, boot, kBootPriority);
}

void publish(GlobalVariable& descriptor, const char* name,
             GlobalValue::VisibilityTypes visibility) {
  descriptor.setName(name);
  descriptor.setLinkage(GlobalValue::ExternalLinkage);
  descriptor.setVisibility(visibility);
}

}  // namespace

GlobalVariable* add_descriptor(Module& module, const Manifest& manifest,
                               const DeviceSymbols& symbols) {
  Builder builder(module.getContext());
  const std::vector<uint8_t> bytes = encode_manifest(manifest);
  Constant* fields = ConstantStruct::getAnon(
      {builder.getInt32(abi::kVersion), builder.getInt32(0),
       add_global(module, ConstantDataArray::get(module.getContext(), bytes)),
       builder.getInt64(bytes.size()), add_table(module, symbols.kernels),
       add_table(module, symbols.wave_kernels), add_table(module, symbols.variable_images),
       add_table(module, symbols.constants), add_table(module, symbols.functions)});
  GlobalVariable* descriptor = add_global(module, fields, false);
  if (GlobalVariable* first_site = module.getNamedGlobal(kFirstSiteSymbol)) {
    first_site->replaceAllUsesWith(ConstantExpr::getGetElementPtr(
        builder.getInt8Ty(), descriptor, builder.getInt64(offsetof(abi::Module, first_site))));
    first_site->eraseFromParent();
  }
  return descriptor;
}

void announce_descriptor(const Translation& translation, Module& module,
                         GlobalVariable* descriptor) {
  if (translation.makes_code_object())
    return publish(*descriptor, abi::kCodeObjectSymbol, GlobalValue::DefaultVisibility);
  if (translation.kind == Translation::Kind::kLinkedCode)
    publish(*descriptor, abi::kLinkedCodeSymbol, GlobalValue::HiddenVisibility);
  const bool relocatable = translation.kind == Translation::Kind::kRelocatableUnit;
  if (relocatable) keep_device_code(module, translation.device.front());
  stand_in_for_fat_binary(module, relocatable ? module.getOrInsertGlobal(abi::kLinkedCodeSymbol,
                                                                         descriptor->getValueType())
                                              : descriptor);
  add_boot_call(module, descriptor);
}

}  // namespace fenceline::compiler
