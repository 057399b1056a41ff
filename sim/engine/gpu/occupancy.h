// How many workgroups fit on a compute unit of an MI300X.
#pragma once

#include "sim/abi/manifest.h"
#include "sim/model/events.h"

namespace fenceline {

constexpr uint32_t kMaxWorkgroupThreads = 1024;
constexpr uint32_t kWavesPerComputeUnit = 32;
constexpr uint32_t kLdsPerComputeUnit = 64 * 1024;
constexpr uint64_t kMemoryPerGpu = uint64_t{192} << 30;

enum class ComputeUnitId : uint32_t {};  // Within one GPU.

// A share of a compute unit.
struct Room {
  // A SIMD holds 1 to 8 wavefronts, by their registers. This many parts divide evenly among any.
  static constexpr uint32_t kSimdParts = 840;

  uint32_t simd_parts = 4 * kSimdParts;
  uint32_t lds = kLdsPerComputeUnit;

  bool holds(const Room& other) const { return other.simd_parts <= simd_parts && other.lds <= lds; }
};

struct Occupancy {
  Room per_workgroup;
  uint32_t workgroups = 0;
  Scarce limited_by = Scarce::kLds;
};

Occupancy occupancy(const KernelInfo& kernel, uint32_t threads, uint64_t dynamic_lds);

}  // namespace fenceline
