// How many workgroups fit on a compute unit.
#pragma once

#include "sim/abi/gpu_model.h"
#include "sim/abi/manifest.h"
#include "sim/model/events.h"

namespace fenceline {

constexpr uint32_t kMaxWorkgroupThreads = 1024;
constexpr uint32_t kWavesPerComputeUnit = 32;

enum class ComputeUnitId : uint32_t {};  // Within one GPU.

// A share of a compute unit.
struct Room {
  // A SIMD holds 1 to 8 wavefronts, by their registers. This many parts divide evenly among any.
  static constexpr uint32_t kSimdParts = 840;

  uint32_t simd_parts = 4 * kSimdParts;
  uint32_t lds = GpuModel::kLdsGranules;

  bool holds(const Room& other) const { return other.simd_parts <= simd_parts && other.lds <= lds; }
};

struct Occupancy {
  Room per_workgroup;
  uint32_t workgroups = 0;
  Scarce limited_by = Scarce::kLds;
  uint32_t wavefronts = 0;  // That a compute unit has the registers for.
};

Occupancy occupancy(const GpuModel& model, const KernelInfo& kernel, uint32_t threads,
                    uint64_t dynamic_lds);

}  // namespace fenceline
