// The v_mfma instructions.
#pragma once

#include "sim/engine/gpu/lane_ops.h"

namespace fenceline {

// Adds the lane's part of the product to its `sums`, whose type follows from that of the inputs.
// All lanes call it in turn, from lane 0.
void multiply_matrices(const abi::MatrixProduct& product, SharedValues& operands, uint32_t lane,
                       void* sums, Unwritten& unwritten);

// A v_mfma_scale instruction, for all lanes at once. Each has shared the address of its
// abi::ScaledOperands.
void multiply_scaled(const abi::MatrixProduct& product, const SharedValues& operands,
                     Unwritten& unwritten);

}  // namespace fenceline
