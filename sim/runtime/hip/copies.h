// Copies and fills, as both the calls and graphs describe them.
#pragma once

#include "sim/runtime/hip/call.h"

namespace fenceline::hip {

// These record a failure in the call, and their result is then of no use.
NodeWork copy_work(Call& call, void* to, const void* from, size_t size, hipMemcpyKind kind,
                   Target target);
NodeWork box_work(Call& call, const hipMemcpy3DParms* parameters, Target target);
// From a HIP_MEMCPY3D of the caller's headers.
hipMemcpy3DParms from_driver_box(Call& call, const void* box);
NodeWork fill_work(Call& call, const hipMemsetParams& parameters, Target target, size_t depth = 1,
                   size_t slice_pitch = 0);
// In the current GPU's copy of a variable. `host_kind` is the kind of a copy that has the host as
// its other side.
void* bytes_of_symbol(Call& call, const void* symbol, size_t size, size_t offset,
                      hipMemcpyKind kind, hipMemcpyKind host_kind);
// Null after a failure.
const Allocation* variable_of(Call& call, const void* symbol);

// The stream of an asynchronous call; empty for the synchronous form.
using Async = std::optional<hipStream_t>;
// Null after a failure. A synchronous call cannot be captured, nor be made during any capture.
Stream* stream_for(Call& call, Async async);

enum class CopyStyle : uint8_t {
  kAsync,
  kSync,
  kSyncBox,  // In two or three dimensions.
  kPeer,
};

// Both do nothing if the call has failed.
Recorded submit_copy(Call& call, Stream& stream, NodeWork work, CopyStyle style);
hipError_t submit_fill(Call& call, Stream& stream, NodeWork work, bool is_async);

}  // namespace fenceline::hip
