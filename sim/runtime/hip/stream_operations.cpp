// Host callbacks, and the values that a stream writes and waits for.
#include "sim/runtime/hip/nodes.h"

using namespace fenceline;
using hip::Call;
using hip::NodeWork;

namespace {

constexpr unsigned kMaxBatch = 256;

ValueOperation value_operation(Call& call, void* pointer, Site site, ValueOperation operation,
                               hip::Target target) {
  operation.address = reinterpret_cast<uintptr_t>(pointer);
  const Allocation* allocation = call.machine.memory().address_space.find(operation.address);
  call.require(allocation && hip::is_usable(*allocation, target) &&
                   allocation->contains(operation.address, site.size) &&
                   operation.address % site.size == 0,
               "the pointer is not to an aligned word of HIP memory");
  auto& known = call.process.state<std::map<std::tuple<SiteId, Op, uint8_t, Relation>, SiteId>>();
  SiteId& id = known[{call.site, site.op, site.size, site.test.relation}];
  if (id == kNoSite) id = call.process.image().sites.add_at(call.site, std::move(site));
  operation.site = id;
  return operation;
}

template <class Word>
ValueOperation write_value(Call& call, void* pointer, Word value, unsigned flags,
                           hip::Target target) {
  ValueOperation operation = value_operation(
      call, pointer,
      {.op = Op::kStore, .order = Order::kRelease, .size = sizeof value, .is_volatile = true},
      {.value = value}, target);
  if (flags != 0 && !call.failed() && !call.is_before(7)) call.refuse("with flags");
  return operation;
}

template <class Word>
ValueOperation wait_for_value(Call& call, void* pointer, Word value, unsigned test, Word mask,
                              hip::Target target) {
  call.require(test <= hipStreamWaitValueNor, "the flags are unknown");
  const auto is_awaited = [=](uint64_t word) {
    switch (test) {
      case hipStreamWaitValueGte: return (word & mask) >= value;
      case hipStreamWaitValueEq: return (word & mask) == value;
      case hipStreamWaitValueAnd: return (word & mask & value) != 0;
      default: return (~(word | value) & mask) != 0;
    }
  };
  ExitTest exit{.bits = 8 * sizeof value, .read_bits = 8 * sizeof value};
  if (test == hipStreamWaitValueGte && mask == ~Word{0}) exit.relation = Relation::kGreaterOrEqual;
  if (test == hipStreamWaitValueEq && mask == ~Word{0}) exit.relation = Relation::kEqual;
  const Site site{.op = Op::kLoad,
                  .order = Order::kAcquire,
                  .size = sizeof value,
                  .is_volatile = true,
                  .is_tested = true,
                  .test = exit};
  return value_operation(call, pointer, site, {.value = value, .is_awaited = is_awaited}, target);
}

ValueOperation batched_operation(Call& call, const hipStreamBatchMemOpParams& given,
                                 hip::Target target) {
  const auto& p = given.waitValue;
  switch (given.operation) {
    case hipStreamMemOpWaitValue32:
      return wait_for_value(call, p.address, p.value, p.flags, UINT32_MAX, target);
    case hipStreamMemOpWaitValue64:
      return wait_for_value(call, p.address, p.value64, p.flags, UINT64_MAX, target);
    case hipStreamMemOpWriteValue32: return write_value(call, p.address, p.value, p.flags, target);
    case hipStreamMemOpWriteValue64:
      return write_value(call, p.address, p.value64, p.flags, target);
    default: call.fail(hipErrorInvalidValue, "an operation is no wait and no write"); return {};
  }
}

NodeWork as_batch(const Call& call, const std::vector<ValueOperation>& operations,
                  DeviceId device) {
  const auto chain = std::make_shared<hip::Graph>();
  std::vector<hip::NodeId> last;
  for (const ValueOperation& operation : operations)
    last = {hip::add_node(call, chain, {{operation}, device, call.site, last})};
  return {.type = hipGraphNodeTypeBatchMemOp, .child = chain};
}

std::vector<ValueOperation> batched_operations(Call& call, const hipStreamBatchMemOpParams* given,
                                               unsigned count, unsigned flags, hip::Target target) {
  std::vector<ValueOperation> operations;
  call.require(given && count >= 1 && count <= kMaxBatch, "the list is null, empty or too long");
  call.require(flags == 0, "the flags must be 0");
  for (unsigned i = 0; i < count && !call.failed(); ++i)
    operations.push_back(batched_operation(call, given[i], target));
  return operations;
}

template <class Make>
hipError_t submit_values(std::string_view name, hipStream_t handle, const Make& make) {
  Call call(name);
  Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  const std::vector<ValueOperation> operations = {make(call, call.target_of(*stream))};
  if (call.failed()) return call.error;
  if (call.capture_of(*stream) && !call.is_before(7, 15))
    return call.submit(*stream, as_batch(call, operations, stream->device));
  call.report_if_capturing(*stream);
  for (const ValueOperation& operation : operations)
    stream->enqueue(operation, call.site, {}, {call.capture_missed_by(*stream), true});
  return hipSuccess;
}

}  // namespace

NodeWork hip::batch_work(Call& call, const hipStreamBatchMemOpParams* operations, unsigned count,
                         unsigned flags, Target target) {
  return as_batch(call, batched_operations(call, operations, count, flags, target),
                  call.host.device);
}

FENCELINE_EXPORT hipError_t hipLaunchHostFunc(hipStream_t handle, hipHostFn_t function,
                                              void* data) {
  Call call(__func__);
  const hipHostNodeParams parameters{function, data};
  NodeWork work = hip::host_work(call, &parameters);
  Stream* stream = call.stream(handle);
  return stream ? call.submit(*stream, std::move(work)) : call.error;
}

FENCELINE_EXPORT hipError_t hipStreamAddCallback(hipStream_t handle, hipStreamCallback_t function,
                                                 void* data, unsigned flags) {
  Call call(__func__);
  call.require(function && flags == 0, "the function is null, or the flags are not 0");
  Stream* stream = call.stream(handle);
  if (call.failed()) return call.error;
  if (const auto capture = call.capture_of(*stream); capture && !call.is_before(7))
    return call.invalidate(*capture, hipErrorStreamCaptureUnsupported,
                           "the stream is capturing; use hipLaunchHostFunc");
  if (stream->stream_kind == StreamKind::kNull && !call.is_before(7) &&
      hip::captures_blocking_stream(call) &&
      !call.has_no_captures(hipErrorStreamCaptureImplicit, "a blocking stream is capturing"))
    return call.error;
  call.report_if_capturing(*stream);
  stream->enqueue(HostCallback{[=] { function(handle, hipSuccess, data); }}, call.site);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value,
                                                  unsigned flags) {
  return submit_values(__func__, stream, [&](Call& call, hip::Target target) {
    return write_value(call, pointer, value, flags, target);
  });
}

FENCELINE_EXPORT hipError_t hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value,
                                                  unsigned flags) {
  return submit_values(__func__, stream, [&](Call& call, hip::Target target) {
    return write_value(call, pointer, value, flags, target);
  });
}

FENCELINE_EXPORT hipError_t hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value,
                                                 unsigned flags, uint32_t mask) {
  return submit_values(__func__, stream, [&](Call& call, hip::Target target) {
    return wait_for_value(call, pointer, value, flags, mask, target);
  });
}

FENCELINE_EXPORT hipError_t hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value,
                                                 unsigned flags, uint64_t mask) {
  return submit_values(__func__, stream, [&](Call& call, hip::Target target) {
    return wait_for_value(call, pointer, value, flags, mask, target);
  });
}

FENCELINE_EXPORT hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count,
                                                hipStreamBatchMemOpParams* operations,
                                                unsigned flags) {
  return submit_values(__func__, stream, [&](Call& call, hip::Target target) {
    return batched_operations(call, operations, count, flags, target);
  });
}
