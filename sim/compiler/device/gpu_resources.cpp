#include "sim/compiler/device/gpu_resources.h"

#include <iostream>
#include <sstream>

#include "sim/abi/gpu_model.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/real_code/comparison.h"
#include "sim/support/compile_error.h"
#include "sim/support/files.h"

namespace fenceline {
namespace {

std::vector<std::string> arguments_for(const std::string& bitcode, const Manifest& unit,
                                       const std::string& assembly) {
  std::vector<std::string> arguments{
      "--target=amdgcn-amd-amdhsa", "-mcpu=" + unit.target, "-nogpulib", "-O3", "-w",
      "-fno-crash-diagnostics", "-mllvm", "-amdgpu-internalize-symbols",
      // So that no instruction seems to have its neighbour's line.
      "-mllvm", "-use-unknown-locations=Enable", "-mllvm", "-pick-merged-source-locations", "-S",
      "-o", assembly, bitcode};
  // Debian's libraries lack the latest GPUs, which can share the code of earlier ones.
  std::string isa = "oclc_isa_version_" + unit.target.substr(3);
  if (!std::filesystem::exists(device_library(isa)))
    isa = is_rdna(unit.target) ? "oclc_isa_version_1030" : "oclc_isa_version_940";
  for (const char* library :
       {"hip", "ocml", "ockl", "oclc_daz_opt_off", "oclc_unsafe_math_off", "oclc_finite_only_off",
        "oclc_correctly_rounded_sqrt_on", "oclc_abi_version_500",
        unit.wave_size == kWaveSize ? "oclc_wavefrontsize64_on" : "oclc_wavefrontsize64_off",
        isa.c_str()}) {
    arguments.insert(arguments.end(),
                     {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", device_library(library)});
  }
  return arguments;
}

}  // namespace

GpuBuild::GpuBuild(const std::filesystem::path& device_bitcode, const Manifest& unit,
                   const std::filesystem::path& scratch)
    : assembly_(scratch / "gpu.s"),
      clang_(arguments_for(device_bitcode, unit, assembly_), scratch / "gpu.log") {}

void GpuBuild::apply_to(compiler::Unit& unit, bool from_this_clang) {
  if (!clang_.wait()) {
    const std::string messages = clang_.messages();
    // A crash of the back end is not the program's fault: Debian's device libraries are old.
    if (from_this_clang && messages.find("PLEASE submit a bug report") == std::string::npos &&
        messages.find("fatal error") == std::string::npos) {
      throw CompileError(messages);
    }
    std::cerr << "fenceline: warning: clang could not build these kernels for the GPU, so their"
                 " registers do not limit how many workgroups are resident\n";
    return;
  }

  const std::string text = read_file(assembly_);
  if (unit.manifest.target == kMi300x.target)
    compiler::compare_with_real_code(unit.manifest, unit.sources, text);

  // Each kernel's metadata lists its keys alphabetically.
  std::istringstream assembly(text.substr(std::min(text.rfind("amdhsa.kernels:"), text.size())));
  KernelInfo found;
  for (std::string line; std::getline(assembly, line);) {
    std::string key;
    std::string value;
    std::istringstream(line) >> key >> value;
    if (key == ".group_segment_fixed_size:") found.static_lds = std::stoul(value);
    if (key == ".sgpr_count:") found.scalar_registers = std::stoul(value);
    if (key == ".symbol:") found.symbol = value;
    if (key != ".vgpr_count:") continue;
    for (KernelInfo& kernel : unit.manifest.kernels) {
      if (kernel.symbol + ".kd" != found.symbol) continue;
      kernel.static_lds = found.static_lds;
      kernel.scalar_registers = found.scalar_registers;
      kernel.vector_registers = std::stoul(value);
    }
  }
}

}  // namespace fenceline
