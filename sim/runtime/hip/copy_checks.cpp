// What AMD's runtime requires of a copy or a fill.
#include <fmt/core.h>

#include <climits>

#include "sim/runtime/hip/copies.h"
#include "sim/runtime/hip/host_buffers.h"

namespace fenceline::hip {
namespace {

// Four bytes that repeat a value of 1, 2 or 4.
uint32_t repeated(uint32_t value, uint32_t size) {
  const uint32_t mask = UINT32_MAX >> (32 - 8 * size);
  return (value & mask) * (UINT32_MAX / mask);
}

// Empty if it does not fit in 64 bits.
std::optional<uint64_t> checked_span(const Rows& rows, const Extent& extent) {
  const auto wide = [](uint64_t value) { return __uint128_t{value}; };
  const __uint128_t slices = wide(extent.depth - 1) * rows.slice_pitch;
  const __uint128_t lines = wide(extent.height - 1) * rows.pitch;
  const bool fits = std::max({slices, lines, wide(extent.height) * extent.depth,
                              wide(extent.width)}) <= INT64_MAX / 4;
  return fits ? std::optional(rows.span(extent)) : std::nullopt;
}

void check_range(Call& call, const Rows& rows, const Extent& extent, const char* role,
                 Target target) {
  const AddressSpace& space = call.machine.memory().address_space;
  const std::optional<uint64_t> span = checked_span(rows, extent);
  if (!call.require(rows.address != 0 && span,
                    fmt::format("the {} is null, or the size is absurd", role)))
    return;
  for (uint64_t done = 0; done < *span && !call.failed();) {
    const uintptr_t address = rows.address + done;
    const uint64_t size = space.within_mapping(address, *span - done);
    const Allocation* allocation = space.find(address);
    done += size;
    call.require(allocation || !space.spans(address),
                 fmt::format("nothing is mapped at the {}", role));
    call.require(!allocation || allocation->process == call.process.id,
                 fmt::format("the {} is an address in another process", role));
    // HIP sees a symmetric heap only as a whole, so a bad range in one is found when it is
    // accessed.
    if (!allocation || allocation->symmetric) return;
    if (!is_usable(*allocation, target)) {
      call.fail(hipErrorInvalidValue, fmt::format("the {} has been freed", role),
                Diagnostic::Kind::kApiUseAfterFree);
    } else if (!allocation->contains(address, size)) {
      call.fail(
          hipErrorInvalidValue,
          fmt::format("the {} is {} bytes at offset {} of an allocation of {} bytes", role, size,
                      static_cast<int64_t>(address - allocation->base), allocation->size),
          Diagnostic::Kind::kApiOutOfBounds);
    }
  }
}

bool is_pageable(const Call& call, const Rows& rows) {
  return !call.machine.memory().address_space.find(rows.address);
}

bool is_copy_kind(Call& call, hipMemcpyKind kind) {
  return call.require(
      std::bit_cast<uint32_t>(kind) <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU,
      "the kind is unknown", hipErrorInvalidMemcpyDirection);
}

// The pointers decide the direction, and the stated kind only has to be possible.
NodeWork admit(Call& call, Copy copy, const hipMemcpy3DParms& given, Target target) {
  if (!copy.extent.is_empty()) {
    check_range(call, copy.to, copy.extent, "destination", target);
    check_range(call, copy.from, copy.extent, "source", target);
    call.require(!is_pageable(call, copy.to) || !is_pageable(call, copy.from) ||
                     given.kind == hipMemcpyHostToHost || given.kind == hipMemcpyDefault,
                 "the kind names a GPU, but both pointers are to ordinary host memory");
    if (call.failed()) return {};
    copy.to.host = check_host_buffer(call.process, call.name, copy.to.address,
                                     copy.to.span(copy.extent), "destination");
    copy.from.host = check_host_buffer(call.process, call.name, copy.from.address,
                                       copy.from.span(copy.extent), "source");
    check_overlap(call, copy);
  }
  return {std::move(copy), hipGraphNodeTypeMemcpy, given};
}

Rows side_of_box(Call& call, const hipPitchedPtr& whole, const hipPos& at,
                 const hipExtent& extent) {
  call.require_given({whole.ptr});
  call.require(whole.pitch >= whole.xsize, "a pitch is below the width", hipErrorInvalidPitchValue);
  call.require(whole.pitch < INT_MAX && at.x <= whole.pitch && extent.width <= whole.pitch - at.x,
               "a row does not fit in its pitch");
  call.require(extent.depth <= 1 || at.y + extent.height <= whole.ysize,
               "the rows do not fit in a slice");
  return {reinterpret_cast<uintptr_t>(whole.ptr) + (at.z * whole.ysize + at.y) * whole.pitch + at.x,
          whole.pitch, whole.pitch * whole.ysize};
}

}  // namespace

NodeWork copy_work(Call& call, void* to, const void* from, size_t size, hipMemcpyKind kind,
                   Target target) {
  if (size != 0) call.require_given({to, from});
  if (!is_copy_kind(call, kind)) return {};
  const hipMemcpy3DParms given{.srcPtr = {const_cast<void*>(from), size, size, 1},
                               .dstPtr = {to, size, size, 1},
                               .extent = {size, 1, 1},
                               .kind = kind};
  return admit(call,
               {{reinterpret_cast<uintptr_t>(to)}, {reinterpret_cast<uintptr_t>(from)}, {size}},
               given, target);
}

NodeWork box_work(Call& call, const hipMemcpy3DParms* parameters, Target target) {
  if (!call.require_given({parameters})) return {};
  const hipMemcpy3DParms& p = *parameters;
  call.require(!p.srcArray || !p.srcPtr.ptr, "the source is both an array and a pointer");
  if (!call.require(!p.dstArray || !p.dstPtr.ptr, "the destination is both an array and a pointer"))
    return {};
  if (p.srcArray || p.dstArray) call.refuse("with a texture array");
  const Copy copy{side_of_box(call, p.dstPtr, p.dstPos, p.extent),
                  side_of_box(call, p.srcPtr, p.srcPos, p.extent),
                  {p.extent.width, p.extent.height, p.extent.depth}};
  if (!is_copy_kind(call, p.kind)) return {};
  const bool is_between_gpus =
      p.kind == hipMemcpyDeviceToDevice || p.kind == hipMemcpyDeviceToDeviceNoCU;
  call.require(
      copy.extent.is_empty() ||
          !((is_pageable(call, copy.to) && (is_between_gpus || p.kind == hipMemcpyHostToDevice)) ||
            (is_pageable(call, copy.from) && (is_between_gpus || p.kind == hipMemcpyDeviceToHost))),
      "the kind names a GPU where the pointer is to ordinary host memory");
  return admit(call, copy, p, target);
}

NodeWork fill_work(Call& call, const hipMemsetParams& parameters, Target target, size_t depth,
                   size_t slice_pitch) {
  const hipMemsetParams& p = parameters;
  const Fill fill{{reinterpret_cast<uintptr_t>(p.dst), p.pitch, slice_pitch},
                  {std::min<uint64_t>(p.width, INT64_MAX / 2) * p.elementSize, p.height, depth},
                  repeated(p.value, p.elementSize)};
  if (!fill.extent.is_empty()) {
    call.require(fill.extent.rows() == 1 || p.pitch >= fill.extent.width,
                 "the pitch is below the width");
    check_range(call, fill.to, fill.extent, "destination", target);
    call.require(!is_pageable(call, fill.to), "the destination is not HIP memory");
  }
  return {fill, hipGraphNodeTypeMemset, p};
}

const Allocation* variable_of(Call& call, const void* symbol) {
  // The host knows a __managed__ variable by its real address.
  if (const Allocation* managed = call.allocation_at(symbol);
      managed && managed->name && managed->kind == RegionKind::kManaged)
    return managed;
  const auto found = call.process.program().variables.find(symbol);
  if (!call.require(found != call.process.program().variables.end(),
                    "the symbol is not a __device__ or __constant__ variable",
                    hipErrorInvalidSymbol))
    return nullptr;
  const auto& [module, index] = found->second;
  return call.machine.memory().address_space.find(call.context().variables(*module)[index]);
}

void* bytes_of_symbol(Call& call, const void* symbol, size_t size, size_t offset,
                      hipMemcpyKind kind, hipMemcpyKind host_kind) {
  call.require(kind == host_kind || kind == hipMemcpyDefault || kind == hipMemcpyDeviceToDevice ||
                   kind == hipMemcpyDeviceToDeviceNoCU,
               "the kind does not fit a variable on a GPU", hipErrorInvalidMemcpyDirection);
  const Allocation* allocation = variable_of(call, symbol);
  if (!allocation) return nullptr;
  if (offset > allocation->size || size > allocation->size - offset) {
    call.fail(hipErrorInvalidValue,
              fmt::format("the range is {} bytes at offset {} of a variable of {} bytes", size,
                          offset, allocation->size),
              Diagnostic::Kind::kApiOutOfBounds);
  }
  return to_pointer(allocation->base + offset);
}

}  // namespace fenceline::hip
