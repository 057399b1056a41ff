#include "sim/compiler/translate.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/compiler/device_pass.h"
#include "sim/compiler/driver.h"
#include "sim/compiler/foreign_ir.h"
#include "sim/compiler/gpu_resources.h"
#include "sim/compiler/host_pass.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/relocatable.h"
#include "sim/compiler/target.h"
#include "sim/engine/manifest.h"

namespace fenceline {

using namespace llvm;
using namespace compiler;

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

// Lays out an abi::Module.
GlobalVariable* add_descriptor(Module& module, const Manifest& manifest,
                               const DeviceSymbols& symbols) {
  Builder builder(module.getContext());
  const std::vector<uint8_t> bytes = encode_manifest(manifest);
  Constant* fields = ConstantStruct::getAnon(
      {builder.getInt32(abi::kVersion), builder.getInt32(0),
       add_global(module, ConstantDataArray::get(module.getContext(), bytes)),
       builder.getInt64(bytes.size()), add_table(module, symbols.kernels),
       add_table(module, symbols.variable_images), add_table(module, symbols.constants)});
  GlobalVariable* descriptor = add_global(module, fields, false);
  if (GlobalVariable* first_site = module.getNamedGlobal(kFirstSiteSymbol)) {
    first_site->replaceAllUsesWith(ConstantExpr::getGetElementPtr(
        builder.getInt8Ty(), descriptor, builder.getInt64(offsetof(abi::Module, first_site))));
    first_site->eraseFromParent();
  }
  return descriptor;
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

void collect_errors(const DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != DS_Error) return;
  raw_string_ostream stream(*static_cast<std::string*>(errors));
  DiagnosticPrinterRawOStream printer(stream);
  stream << "fenceline: ";
  diagnostic->print(printer);
  stream << "\n";
}

std::unique_ptr<Module> empty_host(LLVMContext& context) {
  auto module = std::make_unique<Module>("host", context);
  make_native(*module);
  module->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  return module;
}

std::unique_ptr<Module> device_code_of(const Job& job, LLVMContext& context) {
  if (job.kind == Job::Kind::kRelocatableUnit || job.device.empty()) return nullptr;
  if (job.kind == Job::Kind::kLinkedCode) return link_kept_code(job.device, context);
  if (job.kind == Job::Kind::kForeignCode) return load_foreign(job.device.front(), context);
  return load(job.device.front(), context);
}

void describe_target(const Job& job, const Module* device, Manifest& manifest) {
  manifest.target = job.target;
  manifest.wave_size = is_rdna(job.target) ? 32 : kWaveSize;
  manifest.hip_version = job.hip_version;
  if (!device) return;
  for (const Function& function : *device) {
    if (!is_kernel(function) || !function.hasFnAttribute("target-cpu")) continue;
    manifest.target = function.getFnAttribute("target-cpu").getValueAsString();
    manifest.wave_size =
        function.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize32")
            ? 32
            : kWaveSize;
  }
}

std::filesystem::path bitcode_of(const Job& job, const Module& device) {
  if (job.kind == Job::Kind::kUnit || job.kind == Job::Kind::kCodeObject) return job.device.front();
  const std::string path = job.object + ".bc";
  std::error_code error;
  raw_fd_ostream file(path, error);
  if (error) throw CompileError("fenceline: cannot write " + path + ": " + error.message() + "\n");
  WriteBitcodeToFile(device, file);
  return path;
}

void publish(GlobalVariable& descriptor, const char* name,
             GlobalValue::VisibilityTypes visibility) {
  descriptor.setName(name);
  descriptor.setLinkage(GlobalValue::ExternalLinkage);
  descriptor.setVisibility(visibility);
}

// Tells the runtime where the descriptor is: at start-up, or by a name that it looks up.
void announce(const Job& job, Module& module, GlobalVariable* descriptor) {
  if (job.kind >= Job::Kind::kCodeObject)
    return publish(*descriptor, abi::kCodeObjectSymbol, GlobalValue::DefaultVisibility);
  if (job.kind == Job::Kind::kLinkedCode)
    publish(*descriptor, abi::kLinkedCodeSymbol, GlobalValue::HiddenVisibility);
  const bool relocatable = job.kind == Job::Kind::kRelocatableUnit;
  if (relocatable) keep_device_code(module, job.device.front());
  stand_in_for_fat_binary(module, relocatable ? module.getOrInsertGlobal(abi::kLinkedCodeSymbol,
                                                                         descriptor->getValueType())
                                              : descriptor);
  add_boot_call(module, descriptor);
}

}  // namespace

void translate(const Job& job) {
  LLVMContext context;
  std::string errors;
  context.setDiagnosticHandlerCallBack(collect_errors, &errors);
  std::unique_ptr<Module> device = device_code_of(job, context);
  if (!errors.empty()) throw CompileError(errors);

  Unit unit;
  if (job.kind == Job::Kind::kForeignCode)
    unit.folder = std::filesystem::path(job.device.front()).parent_path();
  describe_target(job, device.get(), unit.manifest);
  std::optional<GpuBuild> gpu_build;
  if (device)
    gpu_build.emplace(bitcode_of(job, *device), unit.manifest,
                      std::filesystem::path(job.object).parent_path());
  const std::unique_ptr<Module> host =
      job.host.empty() ? empty_host(context) : load(job.host, context);
  const DeviceSymbols symbols = device ? translate_device(unit, *device, *host) : DeviceSymbols{};
  instrument_host(unit, *host);
  if (device && Linker::linkModules(*host, std::move(device))) throw CompileError(errors);
  if (gpu_build) gpu_build->apply_to(unit.manifest.kernels, job.kind != Job::Kind::kForeignCode);

  announce(job, *host, add_descriptor(*host, unit.manifest, symbols));
  emit_object(*host, job.object);
  if (!errors.empty()) throw CompileError(errors);
}

}  // namespace fenceline
