#include "sim/compiler/translate.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "sim/compiler/descriptor.h"
#include "sim/compiler/device/data_types.h"
#include "sim/compiler/device/device_pass.h"
#include "sim/compiler/device/foreign_ir.h"
#include "sim/compiler/device/gpu_resources.h"
#include "sim/compiler/device/relocatable.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/host/host_pass.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/taints/notes.h"
#include "sim/support/compile_error.h"
#include "sim/support/files.h"

namespace fenceline {

using namespace llvm;
using namespace compiler;

namespace {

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

std::unique_ptr<Module> device_code_of(const Translation& translation, LLVMContext& context) {
  if (translation.kind == Translation::Kind::kRelocatableUnit || translation.device.empty())
    return nullptr;
  if (translation.kind == Translation::Kind::kLinkedCode)
    return link_kept_code(translation.device, context);
  if (translation.kind != Translation::Kind::kForeignCode)
    return load(translation.device.front(), context);
  std::unique_ptr<Module> module = load_foreign(translation.device.front(), context);
  for (const std::string& file : std::span(translation.device).subspan(1)) {
    std::unique_ptr<Module> library = load(file, context);
    library->eraseNamedMetadata(library->getModuleFlagsMetadata());
    Linker::linkModules(*module, std::move(library), Linker::LinkOnlyNeeded);
  }
  return module;
}

void describe_target(const Translation& translation, const Module* device, Manifest& manifest) {
  manifest.target = translation.target;
  manifest.wave_size = is_rdna(translation.target) ? 32 : kWaveSize;
  manifest.hip_version = translation.hip_version;
  if (!device) return;
  for (const Function& function : *device) {
    if (!is_kernel(function) || !function.hasFnAttribute("target-cpu")) continue;
    manifest.target =
        choose_target({function.getFnAttribute("target-cpu").getValueAsString().str()});
    manifest.wave_size =
        function.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize32")
            ? 32
            : kWaveSize;
  }
}

// A unit this large with no kernel is a framework, such as a test runner's main.
Effort effort_for(const Manifest& manifest, const Module& module) {
  constexpr unsigned kManyInstructions = 250'000;
  return manifest.kernels.empty() && module.getInstructionCount() > kManyInstructions
             ? Effort::kQuickCompile
             : Effort::kFastCode;
}

std::filesystem::path bitcode_of(const Translation& translation, const Module& device) {
  const std::unique_ptr<Module> as_written = CloneModule(device);
  remove_local_patterns(*as_written);
  std::string path = translation.object + ".bc";
  std::error_code error;
  raw_fd_ostream file(path, error);
  if (error) throw CompileError("fenceline: cannot write " + path + ": " + error.message() + "\n");
  WriteBitcodeToFile(*as_written, file);
  return path;
}

}  // namespace

void translate(const Translation& translation) {
  LLVMContext context;
  std::string errors;
  context.setDiagnosticHandlerCallBack(collect_errors, &errors);
  std::unique_ptr<Module> device = device_code_of(translation, context);
  if (!errors.empty()) throw CompileError(errors);

  if (!device && translation.kind == Translation::Kind::kLinkedCode) return;

  if (device) keep_only_lines(*device);
  Unit unit;
  if (translation.kind == Translation::Kind::kForeignCode)
    unit.folder = std::filesystem::path(translation.device.front()).parent_path();
  describe_target(translation, device.get(), unit.manifest);
  std::optional<GpuBuild> gpu_build;
  if (device) {
    const std::filesystem::path bitcode = bitcode_of(translation, *device);
    unit.manifest.code_digest = fingerprint(bitcode);
    gpu_build.emplace(bitcode, unit.manifest, bitcode.parent_path());
  }
  const std::unique_ptr<Module> host =
      translation.host.empty() ? empty_host(context) : load(translation.host, context);
  const DeviceSymbols symbols = device ? translate_device(unit, *device, *host) : DeviceSymbols{};
  instrument_host(unit, *host);
  if (device && Linker::linkModules(*host, std::move(device))) throw CompileError(errors);
  if (gpu_build) gpu_build->apply_to(unit, translation.kind != Translation::Kind::kForeignCode);

  announce_descriptor(translation, *host, add_descriptor(*host, unit.manifest, symbols));
  emit_object(*host, translation.object, effort_for(unit.manifest, *host));
  if (!errors.empty()) throw CompileError(errors);
}

}  // namespace fenceline
