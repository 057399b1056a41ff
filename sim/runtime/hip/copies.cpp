// Copies in one dimension.
#include "sim/runtime/hip/copies.h"

using namespace fenceline;
using hip::Async;
using hip::Call;
using hip::CopyStyle;

namespace {

hip::Recorded copy_in(Call& call, Stream* stream, void* to, const void* from, size_t size,
                      hipMemcpyKind kind, CopyStyle style) {
  if (!stream || (size == 0 && style == CopyStyle::kSync)) return {call.error};
  return hip::submit_copy(
      call, *stream, hip::copy_work(call, to, from, size, kind, call.target_of(*stream)), style);
}

CopyStyle style_of(Async async) { return async ? CopyStyle::kAsync : CopyStyle::kSync; }

hipError_t copy(std::string_view name, void* to, const void* from, size_t size, hipMemcpyKind kind,
                Async async = {}) {
  Call call(name);
  return copy_in(call, hip::stream_for(call, async), to, from, size, kind, style_of(async));
}

hipError_t copy_to_symbol(std::string_view name, const void* symbol, const void* from, size_t size,
                          size_t offset, hipMemcpyKind kind, Async async) {
  Call call(name);
  Stream* stream = hip::stream_for(call, async);
  void* to = hip::bytes_of_symbol(call, symbol, size, offset, kind, hipMemcpyHostToDevice);
  return copy_in(call, stream, to, from, size, kind, style_of(async));
}

hipError_t copy_from_symbol(std::string_view name, void* to, const void* symbol, size_t size,
                            size_t offset, hipMemcpyKind kind, Async async) {
  Call call(name);
  Stream* stream = hip::stream_for(call, async);
  const void* from = hip::bytes_of_symbol(call, symbol, size, offset, kind, hipMemcpyDeviceToHost);
  return copy_in(call, stream, to, from, size, kind, style_of(async));
}

}  // namespace

FENCELINE_EXPORT hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind kind) {
  return copy(__func__, to, from, size, kind);
}

FENCELINE_EXPORT hipError_t hipMemcpyAsync(void* to, const void* from, size_t size,
                                           hipMemcpyKind kind, hipStream_t stream) {
  return copy(__func__, to, from, size, kind, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size,
                                                hipMemcpyKind kind, hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  if (stream && stream->stream_kind != StreamKind::kNull && !call.is_before(7)) {
    if (const auto capture = call.capture_of(*stream))
      call.invalidate(*capture, hipErrorStreamCaptureUnsupported,
                      "the stream is capturing; use hipMemcpyAsync");
    call.is_safe_to_interrupt_captures();
  }
  return copy_in(call, stream, to, from, size, kind, CopyStyle::kSync);
}

FENCELINE_EXPORT hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void* from, size_t size) {
  return copy(__func__, to, from, size, hipMemcpyHostToDevice);
}

FENCELINE_EXPORT hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return copy(__func__, to, from, size, hipMemcpyDeviceToHost);
}

FENCELINE_EXPORT hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return copy(__func__, to, from, size, hipMemcpyDeviceToDevice);
}

FENCELINE_EXPORT hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* from, size_t size,
                                               hipStream_t stream) {
  return copy(__func__, to, from, size, hipMemcpyHostToDevice, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size,
                                               hipStream_t stream) {
  return copy(__func__, to, from, size, hipMemcpyDeviceToHost, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size,
                                               hipStream_t stream) {
  return copy(__func__, to, from, size, hipMemcpyDeviceToDevice, stream);
}

// The host goes on, and the null stream of the destination's GPU waits in its place.
FENCELINE_EXPORT hipError_t hipMemcpyPeer(void* to, int to_device, const void* from,
                                          int from_device, size_t size) {
  Call call(__func__);
  Stream* stream = call.is_before(7) ? call.stream(nullptr) : hip::stream_for(call, std::nullopt);
  call.context(to_device);
  call.context(from_device);
  copy_in(call, stream, to, from, size, hipMemcpyDeviceToDevice, CopyStyle::kPeer);
  if (const Allocation* target = call.allocation_at(to); target && size != 0 && !call.failed())
    call.process.context(target->device)
        .null_stream()
        .enqueue(Marker{}, call.site, {{stream->last()}});
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from,
                                               int from_device, size_t size, hipStream_t handle) {
  Call call(__func__);
  call.context(to_device);
  call.context(from_device);
  Stream* stream = call.stream(handle);
  return copy_in(call, stream, to, from, size, hipMemcpyDeviceToDevice,
                 stream && call.capture_of(*stream) ? CopyStyle::kPeer : CopyStyle::kAsync);
}

// Nothing orders the copies of a batch among themselves, so each has a stream of its own.
FENCELINE_EXPORT hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                                                hipMemcpyAttributes* attributes,
                                                size_t* first_copies, size_t attribute_count,
                                                size_t* failed, hipStream_t handle) {
  Call call(__func__);
  Stream* stream = call.stream(handle);
  call.require(to && from && sizes && count != 0, "a list is null or empty");
  call.require(attribute_count == 0 || (attributes && first_copies && first_copies[0] == 0),
               "the attributes do not begin with the first copy");
  for (size_t i = 0; i < attribute_count && !call.failed(); ++i) {
    call.require(first_copies[i] < count && (i == 0 || first_copies[i] > first_copies[i - 1]),
                 "the indices of the attributes do not rise");
    call.require(attributes[i].srcAccessOrder >= hipMemcpySrcAccessOrderStream &&
                     attributes[i].srcAccessOrder <= hipMemcpySrcAccessOrderAny,
                 "an order of access is unknown");
    if ((attributes[i].flags & ~0x1ffU) != 0) call.refuse("with flags that swap or redirect");
  }
  std::vector<hip::NodeWork> copies;
  while (copies.size() < count && !call.failed()) {
    const size_t i = copies.size();
    call.require(sizes[i] != 0, "a size is 0");
    copies.push_back(
        hip::copy_work(call, to[i], from[i], sizes[i], hipMemcpyDefault, hip::Target::kStream));
  }
  call.give_if_wanted(failed, call.failed() ? copies.size() - 1 : SIZE_MAX);
  if (call.failed()) return call.error;

  call.report_if_capturing(*stream);
  std::vector<Stream*>& lanes =
      call.process.state<std::map<const Stream*, std::vector<Stream*>>>()[stream];
  const Dependency begun{stream->enqueue(Marker{}, call.site)};
  std::vector<Dependency> ends;
  for (size_t i = 0; i < count; ++i) {
    if (i == lanes.size()) lanes.push_back(&stream->context.add_stream(StreamKind::kBranch, 0));
    lanes[i]->enqueue(Marker{}, call.site, {begun});
    std::get<Copy>(copies[i].work).batch = call.runtime.calls;
    hip::submit_copy(call, *lanes[i], std::move(copies[i]), CopyStyle::kAsync);
    ends.push_back({lanes[i]->last()});
  }
  stream->enqueue(Marker{}, call.site, std::move(ends));
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size,
                                              size_t offset, hipMemcpyKind kind) {
  return copy_to_symbol(__func__, symbol, from, size, offset, kind, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from,
                                                   size_t size, size_t offset, hipMemcpyKind kind,
                                                   hipStream_t stream) {
  return copy_to_symbol(__func__, symbol, from, size, offset, kind, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size,
                                                size_t offset, hipMemcpyKind kind) {
  return copy_from_symbol(__func__, to, symbol, size, offset, kind, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size,
                                                     size_t offset, hipMemcpyKind kind,
                                                     hipStream_t stream) {
  return copy_from_symbol(__func__, to, symbol, size, offset, kind, stream);
}

FENCELINE_EXPORT hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  Call call(__func__, hip::kQuery);
  const Allocation* allocation = hip::variable_of(call, symbol);
  return allocation ? call.give(address, to_pointer(allocation->base)) : call.error;
}

FENCELINE_EXPORT hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  Call call(__func__, hip::kQuery);
  const Allocation* allocation = hip::variable_of(call, symbol);
  return allocation ? call.give(size, allocation->size) : call.error;
}
