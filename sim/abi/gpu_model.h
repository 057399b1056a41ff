// The GPUs that are simulated as machines of their own.
#pragma once

#include <cstdint>
#include <string_view>

namespace fenceline {

struct GpuModel {
  // A workgroup takes LDS in this many equal steps.
  static constexpr uint32_t kLdsGranules = 128;

  std::string_view target;
  std::string_view name;
  uint32_t compute_units = 0;
  uint32_t lds_bytes = 0;  // Of a compute unit.
  uint64_t memory_bytes = 0;
  int clock_khz = 0;
  int memory_clock_khz = 0;
  int chip_id = 0;
};

constexpr GpuModel kMi300x{
    "gfx942", "AMD Instinct MI300X", 304, 64 << 10, uint64_t{192} << 30, 2'100'000, 1'300'000,
    0x74a1};
constexpr GpuModel kMi355x{
    "gfx950", "AMD Instinct MI355X", 256, 160 << 10, uint64_t{288} << 30, 2'400'000, 2'000'000,
    0x75a3};

// Any other target has the size of an MI300X.
constexpr const GpuModel& model_of(std::string_view target) {
  return target == kMi355x.target ? kMi355x : kMi300x;
}

}  // namespace fenceline
