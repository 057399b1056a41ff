// Copies and fills, and which of them the host waits for.
#include <fmt/core.h>

#include "sim/engine/memory/host_access.h"
#include "sim/runtime/hip/copies.h"
#include "sim/runtime/hip/host_buffers.h"

using namespace fenceline;
using hip::Call;
using hip::rows;
using hip::Target;

namespace {

// An asynchronous upload of at most this much pageable memory is staged and returns at once.
constexpr size_t kStagingLimit = size_t{1} << 20;

// The stream of an asynchronous call; empty for the synchronous form.
using Async = std::optional<hipStream_t>;

// Sets the call's error for a bad range.
bool check_range(Call& call, const Rows& range, size_t width, size_t height, const char* role,
                 Target target) {
  const size_t size = range.span(width, height);
  const Allocation* allocation = call.machine.memory().address_space.find(range.address);
  // HIP sees a symmetric heap only as a whole, so a bad range in one is found when it is accessed.
  const bool known = allocation && !allocation->symmetric;
  if (range.address == 0) {
    call.fail(hipErrorInvalidValue, fmt::format("the {} is null", role));
  } else if (height > 1 && range.pitch < width) {
    call.fail(hipErrorInvalidPitchValue, fmt::format("the {}'s pitch is below the width", role));
  } else if (known && !is_usable(*allocation, target)) {
    call.fail(hipErrorInvalidValue, fmt::format("the {} has been freed", role),
              Diagnostic::Kind::kApiUseAfterFree);
  } else if (known && !allocation->contains(range.address, size)) {
    call.fail(
        hipErrorInvalidValue,
        fmt::format("the {} is {} bytes at offset {} of an allocation of {} bytes", role, size,
                    static_cast<int64_t>(range.address - allocation->base), allocation->size),
        Diagnostic::Kind::kApiOutOfBounds);
  }
  return call.error == hipSuccess;
}

bool on_gpu(const Allocation* allocation) {
  return allocation && !allocation->is_pinned_or_managed();
}

hipError_t submit(Call& call, Stream& stream, Work work, bool blocks) {
  if (call.submit(stream, std::move(work)) != hipSuccess) return call.error;
  if (blocks && !call.capture_of(stream)) call.host.wait_for(call.name, {stream.last()});
  return hipSuccess;
}

// A synchronous call cannot be captured, nor wait for a stream that is capturing.
Stream* stream_for(Call& call, Async async) {
  if (async) return call.stream(*async);
  for (const auto& capture : call.runtime.captures) {
    const Stream& origin = *capture->origin;
    if (capture->thread != call.host.id &&
        (origin.stream_kind != StreamKind::kBlocking || origin.device != call.host.device))
      continue;
    call.invalidate(*capture, hipErrorStreamCaptureImplicit,
                    "a stream is capturing; use the asynchronous call");
    return nullptr;
  }
  return call.stream(nullptr);
}

hipError_t copy(Call& call, Copy work, Async async) {
  Stream* stream = stream_for(call, async);
  if (!stream || work.width == 0 || work.height == 0) return call.error;
  if (!hip::admit(call, work, call.target_of(*stream))) return call.error;
  const Allocation* to = call.machine.memory().address_space.find(work.to.address);
  const Allocation* from = call.machine.memory().address_space.find(work.from.address);

  const bool within_one_gpu = on_gpu(to) && on_gpu(from) && to->device == from->device;
  bool blocks = async ? !to || !from : !within_one_gpu;
  // A graph reads its source each time that it runs.
  if (async && !call.capture_of(*stream) && on_gpu(to) && !from && work.height == 1 &&
      work.width <= kStagingLimit) {
    work.staged.resize(work.width);
    const Rows staged = rows(work.staged.data());
    carry_on_host(call.machine, call.host.accessor(call.site), staged.address, work.from.address,
                  work.width);
    work.from = staged;
    blocks = false;
  }
  return submit(call, *stream, std::move(work), blocks);
}

hipError_t copy(std::string_view name, void* to, const void* from, size_t size, Async async = {}) {
  Call call(name);
  return copy(call, {rows(to), rows(from), size}, async);
}

hipError_t copy_slices(std::string_view name, const hipMemcpy3DParms& parameters, Async async) {
  Call call(name);
  for (const Copy& slice : hip::slices_of(call, parameters)) {
    if (copy(call, slice, async) != hipSuccess) break;
  }
  return call.error;
}

hipError_t copy_between(Call& call, void* to, int to_device, const void* from, int from_device,
                        size_t size, Async async) {
  if (!call.context(to_device) || !call.context(from_device)) return call.error;
  return copy(call, {rows(to), rows(from), size}, async);
}

hipError_t fill(std::string_view name, const Fill& work, Async async = {}) {
  Call call(name);
  Stream* stream = stream_for(call, async);
  if (!stream || work.width == 0 || work.height == 0) return call.error;
  if (!hip::is_valid(call, work, call.target_of(*stream))) return call.error;
  const Allocation* allocation = call.machine.memory().address_space.find(work.to.address);
  const bool returns_early =
      on_gpu(allocation) && allocation->coarse && work.to.address == allocation->base;
  return submit(call, *stream, work, !async && !returns_early);
}

uint32_t every_byte(int value) { return hip::repeated(value, 1); }

// This GPU's copy of a variable. Null, with the call's error set, if there is no such variable.
const Allocation* variable(Call& call, const void* symbol) {
  // The host knows a __managed__ variable by its real address.
  if (const Allocation* managed = call.allocation_at(symbol);
      managed && managed->name && managed->kind == RegionKind::kManaged)
    return managed;
  const auto found = call.process.program().variables.find(symbol);
  if (found == call.process.program().variables.end()) {
    call.fail(hipErrorInvalidSymbol, "the symbol is not a __device__ or __constant__ variable");
    return nullptr;
  }
  const auto& [module, index] = found->second;
  return call.machine.memory().address_space.find(call.context().variables(*module)[index]);
}

hipError_t copy_to_symbol(std::string_view name, const void* symbol, const void* from, size_t size,
                          size_t offset, Async async) {
  Call call(name);
  const Allocation* allocation = variable(call, symbol);
  return allocation ? copy(call, {{allocation->base + offset}, rows(from), size}, async)
                    : call.error;
}

hipError_t copy_from_symbol(std::string_view name, void* to, const void* symbol, size_t size,
                            size_t offset, Async async) {
  Call call(name);
  const Allocation* allocation = variable(call, symbol);
  return allocation ? copy(call, {rows(to), {allocation->base + offset}, size}, async) : call.error;
}

}  // namespace

bool hip::admit(Call& call, Copy& copy, Target target) {
  if (!check_range(call, copy.to, copy.width, copy.height, "destination", target) ||
      !check_range(call, copy.from, copy.width, copy.height, "source", target))
    return false;
  if (copy.width == 0 || copy.height == 0) return true;
  copy.to.host = check_host_buffer(call, copy.to.address, copy.to.span(copy.width, copy.height),
                                   "destination");
  copy.from.host =
      check_host_buffer(call, copy.from.address, copy.from.span(copy.width, copy.height), "source");
  check_overlap(call, copy);
  return true;
}

bool hip::is_valid(Call& call, const Fill& fill, Target target) {
  if (!check_range(call, fill.to, fill.width, fill.height, "destination", target)) return false;
  if (!call.machine.memory().address_space.find(fill.to.address))
    call.fail(hipErrorInvalidValue, "the destination is not HIP memory");
  return call.error == hipSuccess;
}

std::vector<Copy> hip::slices_of(const Call& call, const hipMemcpy3DParms& parameters) {
  if (parameters.srcArray || parameters.dstArray) call.refuse("with a texture array");
  std::vector<Copy> slices;
  for (size_t slice = 0; slice < parameters.extent.depth; ++slice) {
    const auto side = [&](const hipPitchedPtr& whole, const hipPos& at) {
      return rows(static_cast<const char*>(whole.ptr) +
                      ((at.z + slice) * whole.ysize + at.y) * whole.pitch + at.x,
                  whole.pitch);
    };
    slices.push_back({side(parameters.dstPtr, parameters.dstPos),
                      side(parameters.srcPtr, parameters.srcPos), parameters.extent.width,
                      parameters.extent.height});
  }
  return slices;
}

// As in AMD's runtime, the pointers decide the direction and the stated kind does not.
FENCELINE_EXPORT hipError_t hipMemcpy(void* to, const void* from, size_t size,
                                      hipMemcpyKind /*kind*/) {
  return copy(__func__, to, from, size);
}
FENCELINE_EXPORT hipError_t hipMemcpyAsync(void* to, const void* from, size_t size,
                                           hipMemcpyKind /*kind*/, hipStream_t stream) {
  return copy(__func__, to, from, size, stream);
}
FENCELINE_EXPORT hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size,
                                                hipMemcpyKind /*kind*/, hipStream_t stream) {
  const hipError_t error = copy(__func__, to, from, size, stream);
  hipStreamCaptureStatus status{};
  if (error != hipSuccess || hipStreamIsCapturing(stream, &status) != hipSuccess) return error;
  return status == hipStreamCaptureStatusNone ? hipStreamSynchronize(stream) : hipSuccess;
}
FENCELINE_EXPORT hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void* from, size_t size) {
  return copy(__func__, to, from, size);
}
FENCELINE_EXPORT hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return copy(__func__, to, from, size);
}
FENCELINE_EXPORT hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return copy(__func__, to, from, size);
}
FENCELINE_EXPORT hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* from, size_t size,
                                               hipStream_t stream) {
  return copy(__func__, to, from, size, stream);
}
FENCELINE_EXPORT hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size,
                                               hipStream_t stream) {
  return copy(__func__, to, from, size, stream);
}
FENCELINE_EXPORT hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                                               hipStream_t stream) {
  return copy(__func__, to, from, size, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyPeer(void* to, int to_device, const void* from,
                                          int from_device, size_t size) {
  Call call(__func__);
  return copy_between(call, to, to_device, from, from_device, size, std::nullopt);
}
FENCELINE_EXPORT hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from,
                                               int from_device, size_t size, hipStream_t stream) {
  Call call(__func__);
  return copy_between(call, to, to_device, from, from_device, size, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from,
                                        size_t from_pitch, size_t width, size_t height,
                                        hipMemcpyKind /*kind*/) {
  Call call(__func__);
  return copy(call, {rows(to, to_pitch), rows(from, from_pitch), width, height}, std::nullopt);
}
FENCELINE_EXPORT hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                             size_t from_pitch, size_t width, size_t height,
                                             hipMemcpyKind /*kind*/, hipStream_t stream) {
  Call call(__func__);
  return copy(call, {rows(to, to_pitch), rows(from, from_pitch), width, height}, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpy3D(const hipMemcpy3DParms* parameters) {
  return copy_slices(__func__, *parameters, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* parameters,
                                             hipStream_t stream) {
  return copy_slices(__func__, *parameters, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size,
                                              size_t offset, hipMemcpyKind /*kind*/) {
  return copy_to_symbol(__func__, symbol, from, size, offset, std::nullopt);
}
FENCELINE_EXPORT hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from,
                                                   size_t size, size_t offset,
                                                   hipMemcpyKind /*kind*/, hipStream_t stream) {
  return copy_to_symbol(__func__, symbol, from, size, offset, stream);
}
FENCELINE_EXPORT hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size,
                                                size_t offset, hipMemcpyKind /*kind*/) {
  return copy_from_symbol(__func__, to, symbol, size, offset, std::nullopt);
}
FENCELINE_EXPORT hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size,
                                                     size_t offset, hipMemcpyKind /*kind*/,
                                                     hipStream_t stream) {
  return copy_from_symbol(__func__, to, symbol, size, offset, stream);
}
FENCELINE_EXPORT hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  Call call(__func__, Call::Kind::kQuery);
  const Allocation* allocation = variable(call, symbol);
  return allocation ? call.give(address, to_pointer(allocation->base)) : call.error;
}
FENCELINE_EXPORT hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  Call call(__func__, Call::Kind::kQuery);
  const Allocation* allocation = variable(call, symbol);
  return allocation ? call.give(size, allocation->size) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemset(void* to, int value, size_t size) {
  return fill(__func__, {rows(to), size, 1, every_byte(value)});
}
FENCELINE_EXPORT hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream) {
  return fill(__func__, {rows(to), size, 1, every_byte(value)}, stream);
}
FENCELINE_EXPORT hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return fill(__func__, {rows(to), count, 1, every_byte(value)});
}
FENCELINE_EXPORT hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                                             hipStream_t stream) {
  return fill(__func__, {rows(to), count, 1, every_byte(value)}, stream);
}
FENCELINE_EXPORT hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return fill(__func__, {rows(to), 2 * count, 1, hip::repeated(value, 2)});
}
FENCELINE_EXPORT hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                                              hipStream_t stream) {
  return fill(__func__, {rows(to), 2 * count, 1, hip::repeated(value, 2)}, stream);
}
FENCELINE_EXPORT hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return fill(__func__, {rows(to), 4 * count, 1, static_cast<uint32_t>(value)});
}
FENCELINE_EXPORT hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count,
                                              hipStream_t stream) {
  return fill(__func__, {rows(to), 4 * count, 1, static_cast<uint32_t>(value)}, stream);
}
FENCELINE_EXPORT hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width,
                                        size_t height) {
  return fill(__func__, {rows(to, pitch), width, height, every_byte(value)});
}
FENCELINE_EXPORT hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width,
                                             size_t height, hipStream_t stream) {
  return fill(__func__, {rows(to, pitch), width, height, every_byte(value)}, stream);
}
