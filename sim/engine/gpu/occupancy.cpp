#include "sim/engine/gpu/occupancy.h"

#include "sim/support/round_up.h"

namespace fenceline {
namespace {

constexpr uint32_t kWavesPerSimd = 8;
constexpr uint32_t kVectorRegistersPerSimd = 512;
constexpr uint32_t kVectorRegisterGranule = 8;
constexpr uint32_t kScalarRegistersPerSimd = 800;
constexpr uint32_t kScalarRegisterGranule = 16;

uint32_t waves_per_simd(const KernelInfo& kernel) {
  const auto vector = static_cast<uint32_t>(
      round_up(std::max(kernel.vector_registers, 1U), kVectorRegisterGranule));
  const auto scalar = static_cast<uint32_t>(
      round_up(std::max(kernel.scalar_registers, 1U), kScalarRegisterGranule));
  return std::clamp(std::min(kVectorRegistersPerSimd / vector, kScalarRegistersPerSimd / scalar),
                    1U, kWavesPerSimd);
}

}  // namespace

Occupancy occupancy(const GpuModel& model, const KernelInfo& kernel, uint32_t threads,
                    uint64_t dynamic_lds) {
  using enum Scarce;
  const Room whole;
  const uint32_t slots = whole.simd_parts / Room::kSimdParts * waves_per_simd(kernel);
  if (dynamic_lds > model.lds_bytes || kernel.static_lds + dynamic_lds > model.lds_bytes) {
    return {whole, 0, kLds, slots};
  }
  const uint32_t granule = model.lds_bytes / GpuModel::kLdsGranules;
  // Two wavefronts of 32 lanes count as one.
  const uint32_t waves = (threads + kWaveSize - 1) / kWaveSize;
  const Room need{waves * (Room::kSimdParts / waves_per_simd(kernel)),
                  static_cast<uint32_t>((kernel.static_lds + dynamic_lds + granule - 1) / granule)};
  const uint32_t by_simd = whole.simd_parts / need.simd_parts;
  if (need.lds != 0 && whole.lds / need.lds < by_simd)
    return {need, whole.lds / need.lds, kLds, slots};
  return {need, by_simd, by_simd < kWavesPerComputeUnit / waves ? kRegisters : kWavefrontSlots,
          slots};
}

}  // namespace fenceline
