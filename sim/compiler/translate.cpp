#include "sim/compiler/translate.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "sim/compiler/compile_error.h"
#include "sim/compiler/descriptor.h"
#include "sim/compiler/device_pass.h"
#include "sim/compiler/foreign_ir.h"
#include "sim/compiler/gpu_resources.h"
#include "sim/compiler/host_pass.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/relocatable.h"
#include "sim/compiler/taint_notes.h"
#include "sim/compiler/target.h"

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
  const std::unique_ptr<Module> as_written = CloneModule(device);
  remove_local_patterns(*as_written);
  const std::string path = job.object + ".bc";
  std::error_code error;
  raw_fd_ostream file(path, error);
  if (error) throw CompileError("fenceline: cannot write " + path + ": " + error.message() + "\n");
  WriteBitcodeToFile(*as_written, file);
  return path;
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

  announce_descriptor(job, *host, add_descriptor(*host, unit.manifest, symbols));
  emit_object(*host, job.object);
  if (!errors.empty()) throw CompileError(errors);
}

}  // namespace fenceline
