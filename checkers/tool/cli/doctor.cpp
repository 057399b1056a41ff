// `fenceline doctor`: what a build would use, and whether it works.
#include <fmt/core.h>
#include <unistd.h>

#include "checkers/report/input_error.h"
#include "checkers/tool/cli/commands.h"
#include "checkers/tool/explore/python.h"
#include "sim/compiler/driver/driver.h"
#include "sim/compiler/driver/hip_headers.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"

namespace fenceline {

namespace {

namespace fs = std::filesystem;

constexpr const char* kTrialProgram = R"(#include <hip/hip_runtime.h>
__global__ void root(float* x) { *x = sqrtf(*x); }
int main() {
  float* x = nullptr;
  if (hipMallocManaged(&x, sizeof *x) != hipSuccess) return 1;
  *x = 9;
  root<<<1, 1>>>(x);
  return hipDeviceSynchronize() == hipSuccess && *x == 3 ? 0 : 1;
}
)";

bool show(std::string_view what, const fs::path& file, std::string_view remedy,
          std::string_view detail = {}) {
  const bool found = access(file.c_str(), R_OK) == 0;
  fmt::print("{:<18}{}{}\n", what, file.string(),
             found ? std::string(detail) : fmt::format("  MISSING: {}", remedy));
  return found;
}

// Empty if it builds and runs.
std::string try_a_program(const HipHeaders& hip) {
  const ScratchFolder scratch;
  write_or_refuse(scratch / "trial.hip", kTrialProgram);
  try {
    compile(
        {scratch / "trial.hip", "-w", "--rocm-path=" + hip.root.string(), "-o", scratch / "trial"});
  } catch (const CompileError& error) {
    return error.what();
  }
  return Subprocess({scratch / "trial"}, {}, scratch / "log").wait() == 0
             ? ""
             : "it ran and failed\n" + read_file(scratch / "log");
}

std::string describe_python(const std::string& name) {
  try {
    return find_python(name);
  } catch (const InputError& error) {
    return std::string("only scripts need it: ") + error.what();
  }
}

}  // namespace

int DoctorCommand::run() const {
  if (supported)
    return Subprocess({llvm_program(), "supported"}).wait() == 0 ? kExitClean : kExitUsage;
  constexpr std::string_view kRebuild = "build Fenceline again";
  const HipHeaders hip = HipHeaders::find(rocm_path);
  bool whole =
      show("fenceline", installation() / "bin/fenceline", kRebuild, "  " FENCELINE_VERSION);
  whole &= show("passes", llvm_program(), kRebuild);
  whole &= show("runtime", runtime_library(), kRebuild);
  whole &= show("CMake toolchain", installation() / "lib/fenceline/toolchain.cmake", kRebuild);
  whole &= show("clang", beside_clang("clang++"), "install clang-22");
  whole &= show("linker", beside_clang("ld.lld"), "install lld-22");
  whole &= show("device libraries", device_library("ocml"), "install rocm-device-libs");
  whole &=
      show("HIP headers", hip.root / "include/hip/hip_version.h",
           "install libamdhip64-dev, or name a ROCm with --rocm-path", "  " + hip.version_text());
  fmt::print("{:<18}{}, unless --offload-arch names another\n", "GPU", kDefaultTarget);
  fmt::print("{:<18}{}\n", "Python", describe_python(python));
  if (!whole) return kExitUsage;
  const std::string failure = try_a_program(hip);
  fmt::print("{:<18}{}", "a small program",
             failure.empty() ? "builds and runs\n" : "FAILED: " + failure);
  return failure.empty() ? kExitClean : kExitUsage;
}

}  // namespace fenceline
