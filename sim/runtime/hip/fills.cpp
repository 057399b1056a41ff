// The forms of memset.
#include "sim/runtime/hip/copies.h"

using namespace fenceline;
using hip::Async;

namespace {

template <class Element>
hipError_t fill(std::string_view name, const hipPitchedPtr& to, const hipExtent& extent,
                Element value, Async async) {
  hip::Call call(name);
  Stream* stream = hip::stream_for(call, async);
  if (!stream) return call.error;
  const hipMemsetParams parameters{.dst = to.ptr,
                                   .elementSize = sizeof value,
                                   .height = extent.height,
                                   .pitch = to.pitch,
                                   .value = value,
                                   .width = extent.width};
  return hip::submit_fill(
      call, *stream,
      hip::fill_work(call, parameters, call.target_of(*stream), extent.depth, to.pitch * to.ysize),
      async.has_value());
}

}  // namespace

FENCELINE_EXPORT hipError_t hipMemset(void* to, int value, size_t size) {
  return fill<uint8_t>(__func__, {to}, {size, 1, 1}, value, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t stream) {
  return fill<uint8_t>(__func__, {to}, {size, 1, 1}, value, stream);
}

FENCELINE_EXPORT hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return fill(__func__, {to}, {count, 1, 1}, value, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                                             hipStream_t stream) {
  return fill(__func__, {to}, {count, 1, 1}, value, stream);
}

FENCELINE_EXPORT hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return fill(__func__, {to}, {count, 1, 1}, value, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                                              hipStream_t stream) {
  return fill(__func__, {to}, {count, 1, 1}, value, stream);
}

FENCELINE_EXPORT hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return fill<uint32_t>(__func__, {to}, {count, 1, 1}, value, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count,
                                              hipStream_t stream) {
  return fill<uint32_t>(__func__, {to}, {count, 1, 1}, value, stream);
}

FENCELINE_EXPORT hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width,
                                        size_t height) {
  return fill<uint8_t>(__func__, {to, pitch}, {width, height, 1}, value, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width,
                                             size_t height, hipStream_t stream) {
  return fill<uint8_t>(__func__, {to, pitch}, {width, height, 1}, value, stream);
}

FENCELINE_EXPORT hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) {
  return fill<uint8_t>(__func__, to, extent, value, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent,
                                             hipStream_t stream) {
  return fill<uint8_t>(__func__, to, extent, value, stream);
}
