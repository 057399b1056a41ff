// How s_getreg and s_setreg name a register and a field of it.
#pragma once

#include <cstdint>

namespace fenceline::compiler {

constexpr uint32_t kModeRegister = 1;
constexpr uint32_t kPlaceRegister = 4;
constexpr uint32_t kChipletRegister = 20;
constexpr uint32_t kRdnaPlaceRegister = 23;

constexpr uint32_t kSaturationBit = 23;  // FP16_OVFL, in the mode register.

constexpr const char* kSetRegister = "llvm.amdgcn.s.setreg";

// The instructions' operand:
//
//   15       11 10      6 5    0
//     size - 1 |  offset  |  id
struct RegisterField {
  static RegisterField decode(uint64_t operand) {
    return {operand & 63, operand >> 6 & 31, (operand >> 11 & 31) + 1};
  }
  uint64_t encode() const { return id | offset << 6 | (size - 1) << 11; }

  uint64_t id;
  uint64_t offset;
  uint64_t size;
};

}  // namespace fenceline::compiler
