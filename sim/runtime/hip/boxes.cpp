// Copies in two and three dimensions.
#include "sim/runtime/hip/copies.h"

using namespace fenceline;
using hip::Async;
using hip::Call;

namespace {

// HIP_MEMCPY3D, whose numbers have grown to 64 bits in HIP 6.
template <class Number>
struct DriverBox {
  struct Side {
    Number x, y, z, level;
    uint32_t type;
    const void* on_host;
    void* on_device;
    void* array;
    Number pitch, height;
  };

  Side from, to;
  Number width, height, depth;
};
static_assert(sizeof(DriverBox<unsigned>) == sizeof(HIP_MEMCPY3D));

struct DriverSide {
  hipPitchedPtr whole;
  hipPos at;
  bool is_host = false;
  bool is_unified = false;
};

template <class Side>
DriverSide side_of(Call& call, const Side& side, size_t width, size_t height) {
  // Host, device, array and unified.
  const auto types =
      call.has_hip_5_headers() ? std::array{0U, 1U, 2U, 3U} : std::array{1U, 2U, 10U, 11U};
  if (side.type == types[2] && call.require_given({side.array}))
    call.refuse("with a texture array");
  call.require(std::ranges::count(types, side.type) != 0, "a memory type is unknown");
  void* pointer = side.type == types[0] ? const_cast<void*>(side.on_host) : side.on_device;
  return {
      {pointer, side.pitch != 0 ? side.pitch : width, 0, side.height != 0 ? side.height : height},
      {side.x, side.y, side.z},
      side.type == types[0],
      side.type == types[3]};
}

template <class Number>
hipMemcpy3DParms parameters_of(Call& call, const DriverBox<Number>& box) {
  const DriverSide from = side_of(call, box.from, box.width, box.height);
  const DriverSide to = side_of(call, box.to, box.width, box.height);
  const auto kind = static_cast<hipMemcpyKind>((from.is_host ? 0 : 2) + (to.is_host ? 0 : 1));
  return {.srcPos = from.at,
          .srcPtr = from.whole,
          .dstPos = to.at,
          .dstPtr = to.whole,
          .extent = {box.width, box.height, box.depth},
          .kind = from.is_unified || to.is_unified ? hipMemcpyDefault : kind};
}

hipError_t copy_box(Call& call, const hipMemcpy3DParms* parameters, Async async) {
  Stream* stream = hip::stream_for(call, async);
  if (!stream) return call.error;
  return hip::submit_copy(call, *stream, hip::box_work(call, parameters, call.target_of(*stream)),
                          async ? hip::CopyStyle::kAsync : hip::CopyStyle::kSyncBox);
}

hipError_t copy_rectangle(std::string_view name, const hipPitchedPtr& to, const hipPitchedPtr& from,
                          hipMemcpyKind kind, Async async) {
  Call call(name);
  if (to.xsize == 0 || to.ysize == 0) return hip::stream_for(call, async) ? hipSuccess : call.error;
  const hipMemcpy3DParms parameters{
      .srcPtr = from, .dstPtr = to, .extent = {to.xsize, to.ysize, 1}, .kind = kind};
  return copy_box(call, &parameters, async);
}

hipError_t copy_driver_rectangle(std::string_view name, const hip_Memcpy2D* p, Async async) {
  Call call(name);
  if (!call.require_given({p})) return call.error;
  const hipMemcpy3DParms parameters = parameters_of<size_t>(
      call, {{p->srcXInBytes, p->srcY, 0, 0, std::bit_cast<uint32_t>(p->srcMemoryType), p->srcHost,
              p->srcDevice, p->srcArray, p->srcPitch, 0},
             {p->dstXInBytes, p->dstY, 0, 0, std::bit_cast<uint32_t>(p->dstMemoryType), p->dstHost,
              p->dstDevice, p->dstArray, p->dstPitch, 0},
             p->WidthInBytes,
             p->Height,
             1});
  return copy_box(call, &parameters, async);
}

hipError_t copy_driver_box(std::string_view name, const HIP_MEMCPY3D* box, Async async) {
  Call call(name);
  const hipMemcpy3DParms parameters = hip::from_driver_box(call, box);
  return call.failed() ? call.error : copy_box(call, &parameters, async);
}

}  // namespace

hipMemcpy3DParms hip::from_driver_box(Call& call, const void* box) {
  if (!call.require_given({box})) return {};
  return call.has_hip_5_headers()
             ? parameters_of(call, *static_cast<const DriverBox<unsigned>*>(box))
             : parameters_of(call, *static_cast<const DriverBox<size_t>*>(box));
}

FENCELINE_EXPORT hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from,
                                        size_t from_pitch, size_t width, size_t height,
                                        hipMemcpyKind kind) {
  return copy_rectangle(__func__, {to, to_pitch, width, height},
                        {const_cast<void*>(from), from_pitch, width, height}, kind, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                             size_t from_pitch, size_t width, size_t height,
                                             hipMemcpyKind kind, hipStream_t stream) {
  return copy_rectangle(__func__, {to, to_pitch, width, height},
                        {const_cast<void*>(from), from_pitch, width, height}, kind, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpy3D(const hipMemcpy3DParms* parameters) {
  Call call(__func__);
  return copy_box(call, parameters, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* parameters,
                                             hipStream_t stream) {
  Call call(__func__);
  return copy_box(call, parameters, stream);
}

FENCELINE_EXPORT hipError_t hipMemcpyParam2D(const hip_Memcpy2D* rectangle) {
  return copy_driver_rectangle(__func__, rectangle, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* rectangle,
                                                  hipStream_t stream) {
  return copy_driver_rectangle(__func__, rectangle, stream);
}

FENCELINE_EXPORT hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* rectangle) {
  return copy_driver_rectangle(__func__, rectangle, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* box) {
  return copy_driver_box(__func__, box, std::nullopt);
}

FENCELINE_EXPORT hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* box, hipStream_t stream) {
  return copy_driver_box(__func__, box, stream);
}
