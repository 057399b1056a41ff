#include "sim/runtime/hip/visible_gpus.h"

#include <sstream>

namespace fenceline::hip {

namespace {

constexpr const char* kOfRocr = "ROCR_VISIBLE_DEVICES";
constexpr const char* kOfHip = "HIP_VISIBLE_DEVICES";
constexpr const char* kOfCuda = "CUDA_VISIBLE_DEVICES";

// The list ends at its first entry that names no GPU.
std::vector<DeviceId> choose(const std::vector<DeviceId>& all, const char* list) {
  if (!list || *list == '\0') return all;
  std::vector<DeviceId> chosen;
  std::istringstream entries(list);
  for (size_t index = 0; entries >> index && index < all.size(); entries.ignore()) {
    if (std::ranges::count(chosen, all[index]) == 0) chosen.push_back(all[index]);
  }
  return chosen;
}

}  // namespace

std::vector<DeviceId> visible_gpus(const Machine& machine) {
  std::vector<DeviceId> all;
  for (const Device& gpu : machine.devices()) all.push_back(gpu.id);
  return choose(choose(all, std::getenv(kOfRocr)),
                std::getenv(std::getenv(kOfHip) ? kOfHip : kOfCuda));
}

void forget_visible_gpus() {
  for (const char* name : {kOfRocr, kOfHip, kOfCuda}) unsetenv(name);
}

}  // namespace fenceline::hip
