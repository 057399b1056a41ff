#include "sim/compiler/driver/hip_headers.h"
#include "sim/compiler/driver/toolchain.h"

#include <fstream>
#include <sstream>

namespace fenceline {

namespace {

constexpr uint32_t kMajorUnit = 10'000'000;
constexpr uint32_t kMinorUnit = 100'000;
// Headers before these get the names that later ones have added.
constexpr uint32_t kFirstForMi300 = 6 * kMajorUnit;
constexpr const char* kVersionHeader = "include/hip/hip_version.h";

}  // namespace

uint32_t hip_version_in(const std::filesystem::path& header) {
  std::ifstream file(header);
  uint32_t version = 0;
  for (std::string line; std::getline(file, line);) {
    std::string directive;
    std::string name;
    uint32_t number = 0;
    std::istringstream(line) >> directive >> name >> number;
    if (name == "HIP_VERSION_MAJOR") version += number * kMajorUnit;
    if (name == "HIP_VERSION_MINOR") version += number * kMinorUnit;
    if (name == "HIP_VERSION_PATCH") version += number % kMinorUnit;
  }
  return version;
}

HipHeaders HipHeaders::find(std::filesystem::path root) {
  const char* variable = std::getenv("ROCM_PATH");
  if (root.empty() && variable &&
      hip_version_in(std::filesystem::path(variable) / kVersionHeader) != 0)
    root = variable;
  if (root.empty()) root = FENCELINE_ROCM_PATH;
  return {root, hip_version_in(root / kVersionHeader)};
}

std::vector<std::string> HipHeaders::flags() const {
  std::vector<std::string> flags{"--rocm-path=" + root.string()};
  if (version < kFirstForMi300)
    flags.insert(flags.end(), {"-isystem", installation() / "include/fenceline/later-hip"});
  // Clang would look there only after /usr/include.
  if (std::error_code ignored; !std::filesystem::equivalent(root, "/usr", ignored))
    flags.insert(flags.end(), {"--hip-version=" + version_text(), "-isystem", root / "include"});
  return flags;
}

std::string HipHeaders::version_text() const {
  return std::to_string(version / kMajorUnit) + "." +
         std::to_string(version % kMajorUnit / kMinorUnit) + "." +
         std::to_string(version % kMinorUnit);
}

}  // namespace fenceline
