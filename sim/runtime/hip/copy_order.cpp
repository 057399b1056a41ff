// In which stream AMD's runtime carries out a copy or a fill, and whether the host waits for it.
#include "sim/engine/memory/host_access.h"
#include "sim/runtime/hip/copies.h"

namespace fenceline::hip {
namespace {

// An asynchronous upload of pageable memory, in rows of at most this size, is staged and returns at
// once.
constexpr size_t kStagingLimit = size_t{1} << 20;

bool on_gpu(const Allocation* allocation) {
  return allocation && !allocation->is_pinned_or_managed();
}

// Null stands for pageable memory.
struct CopySides {
  bool is_within_one_gpu() const {
    return on_gpu(to) && on_gpu(from) && to->device == from->device;
  }

  // The GPU whose engines make the copy, if only one has a part in it.
  std::optional<DeviceId> only_gpu() const {
    if (on_gpu(to) && on_gpu(from) && !is_within_one_gpu()) return std::nullopt;
    if (on_gpu(to)) return to->device;
    return on_gpu(from) ? std::optional(from->device) : std::nullopt;
  }

  const Allocation* to;
  const Allocation* from;
};

bool host_waits(const Call& call, const CopySides& sides, hipMemcpyKind kind, CopyStyle style) {
  if (!sides.to || !sides.from) return true;
  switch (style) {
    case CopyStyle::kSync:
      return !sides.is_within_one_gpu() ||
             (sides.to->has_synchronous_copies && sides.from->has_synchronous_copies);
    case CopyStyle::kSyncBox:
      return kind != hipMemcpyDeviceToDevice && kind != hipMemcpyDeviceToDeviceNoCU &&
             (kind != hipMemcpyDefault || call.is_before(7) || !on_gpu(sides.to) ||
              !on_gpu(sides.from));
    default:
      return !call.is_before(7) && sides.to->kind == RegionKind::kPinned &&
             sides.from->kind == RegionKind::kPinned && sides.to->device == sides.from->device;
  }
}

void stage(const Call& call, Copy& copy) {
  const Extent& extent = copy.extent;
  copy.staged.resize(extent.width * extent.rows());
  const Rows staged{reinterpret_cast<uintptr_t>(copy.staged.data()), extent.width,
                    extent.width * extent.height};
  for (uint64_t row = 0; row < extent.rows(); ++row) {
    carry_on_host(call.machine, call.host.accessor(call.site), staged.start_of(row, extent),
                  copy.from.start_of(row, extent), extent.width);
  }
  copy.from = staged;
}

}  // namespace

Stream* stream_for(Call& call, Async async) {
  if (async) return call.stream(*async);
  return call.has_no_captures(hipErrorStreamCaptureImplicit,
                              "a stream is capturing; use the asynchronous call")
             ? call.stream(nullptr)
             : nullptr;
}

Recorded submit_copy(Call& call, Stream& stream, NodeWork work, CopyStyle style) {
  if (call.failed() || std::get<Copy>(work.work).extent.is_empty()) return {call.error};
  // A graph reads its source each time that it runs.
  if (call.capture_of(stream) && style != CopyStyle::kPeer)
    return call.submit(stream, std::move(work));
  call.report_if_capturing(stream);

  auto& copy = std::get<Copy>(work.work);
  const AddressSpace& space = call.machine.memory().address_space;
  const CopySides sides{space.find(copy.to.address), space.find(copy.from.address)};
  bool waits = host_waits(call, sides, std::get<hipMemcpy3DParms>(work.given).kind, style);
  if (style == CopyStyle::kAsync && on_gpu(sides.to) && !sides.from &&
      copy.extent.width <= kStagingLimit) {
    stage(call, copy);
    waits = false;
  }
  copy.returns_early = !waits && style != CopyStyle::kAsync;

  // A copy that concerns only another GPU goes to that one's null stream, between the stream's own
  // work.
  const bool stays = copy.extent.rows() > 1 && (!sides.to || !sides.from);
  const DeviceId gpu = stays ? stream.device : sides.only_gpu().value_or(stream.device);
  const CaptureTie tie{call.capture_missed_by(stream), true};
  if (gpu == stream.device) {
    stream.enqueue(std::move(copy), call.site, {}, tie);
  } else {
    const Dependency before{stream.enqueue(Marker{}, call.site)};
    const Dependency done{
        call.process.context(gpu).null_stream().enqueue(std::move(copy), call.site, {before}, tie)};
    stream.enqueue(Marker{}, call.site, {done});
  }
  if (waits) call.host.wait_for(call.name, {stream.last()});
  return {};
}

hipError_t submit_fill(Call& call, Stream& stream, NodeWork work, bool is_async) {
  if (call.failed() || std::get<Fill>(work.work).extent.is_empty()) return call.error;
  auto& fill = std::get<Fill>(work.work);
  const Allocation* allocation = call.machine.memory().address_space.find(fill.to.address);
  fill.returns_early = !is_async && on_gpu(allocation) && fill.to.address == allocation->base &&
                       (allocation->coarse || (allocation->uncached && !call.is_before(7)));
  const bool waits = !is_async && !fill.returns_early;
  if (call.submit(stream, std::move(work)) == hipSuccess && waits)
    call.host.wait_for(call.name, {stream.last()});
  return call.error;
}

}  // namespace fenceline::hip
