// Host callbacks, and the values that a stream writes and waits for.
#include "sim/runtime/hip/call.h"

using namespace fenceline;
using hip::Call;

namespace {

hipError_t call_back(std::string_view name, hipStream_t handle, bool given,
                     std::function<void()> function) {
  Call call(name);
  if (!given) return call.fail(hipErrorInvalidValue, "the function is null");
  Stream* stream = call.stream(handle);
  return stream ? call.submit(*stream, HostCallback{std::move(function)}) : call.error;
}

hipError_t submit_value(Call& call, hipStream_t handle, void* pointer, Site site,
                        ValueOperation operation) {
  Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  operation.address = reinterpret_cast<uintptr_t>(pointer);
  const Allocation* allocation = call.machine.memory().address_space.find_whole(operation.address);
  if (!allocation || !hip::is_usable(*allocation, call.target_of(*stream)) ||
      !allocation->contains(operation.address, site.size) || operation.address % site.size != 0)
    return call.fail(hipErrorInvalidValue, "the pointer is not to an aligned word of HIP memory");
  auto& known = call.process.state<std::map<std::tuple<SiteId, Op, uint8_t, Relation>, SiteId>>();
  SiteId& id = known[{call.site, site.op, site.size, site.test.relation}];
  if (id == kNoSite) id = call.process.image().sites.add_at(call.site, std::move(site));
  operation.site = id;
  return call.submit(*stream, std::move(operation));
}

template <class Word>
hipError_t write_value(std::string_view name, hipStream_t stream, void* pointer, Word value) {
  Call call(name);
  return submit_value(
      call, stream, pointer,
      {.op = Op::kStore, .order = Order::kRelease, .size = sizeof value, .is_volatile = true},
      {.value = value});
}

template <class Word>
hipError_t wait_for_value(std::string_view name, hipStream_t stream, void* pointer, Word value,
                          unsigned test, Word mask) {
  Call call(name);
  if (test > hipStreamWaitValueNor) return call.fail(hipErrorInvalidValue, "the flags are unknown");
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
  return submit_value(call, stream, pointer, site, {.value = value, .is_awaited = is_awaited});
}

}  // namespace

FENCELINE_EXPORT hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function,
                                              void* data) {
  return call_back(__func__, stream, function != nullptr, [=] { function(data); });
}

FENCELINE_EXPORT hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t function,
                                                 void* data, unsigned /*flags*/) {
  return call_back(__func__, stream, function != nullptr,
                   [=] { function(stream, hipSuccess, data); });
}

FENCELINE_EXPORT hipError_t hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value,
                                                  unsigned /*flags*/) {
  return write_value(__func__, stream, pointer, value);
}

FENCELINE_EXPORT hipError_t hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value,
                                                  unsigned /*flags*/) {
  return write_value(__func__, stream, pointer, value);
}

FENCELINE_EXPORT hipError_t hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value,
                                                 unsigned flags, uint32_t mask) {
  return wait_for_value(__func__, stream, pointer, value, flags, mask);
}

FENCELINE_EXPORT hipError_t hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value,
                                                 unsigned flags, uint64_t mask) {
  return wait_for_value(__func__, stream, pointer, value, flags, mask);
}
