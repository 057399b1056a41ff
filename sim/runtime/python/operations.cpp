// PyTorch's operations. Python computes each when its stream comes to it, and says what it touches.
#include "sim/engine/memory/host_access.h"
#include "sim/runtime/hip/call.h"
#include "sim/runtime/python/outside.h"

namespace fenceline::python {
namespace {

using Compute = void (*)(uint64_t token);

// Python's garbage collector, which must not run the program's finalisers in a stream's work.
// Python code could not turn it off in time.
struct Collector {
  bool (*is_on)();
  void (*turn_off)();
  void (*turn_on)();
} collector;

// That of the operation which is being computed. Without one, the host thread makes the accesses.
const Accessor* computing = nullptr;
// Of the latest unwritten byte that has been asked about.
abi::Origin latest_origin = 0;

Accessor accessor_now(Machine& machine) {
  return computing ? *computing : machine.host().accessor(kNoSite);
}

class TensorOperation final : public Exchange::Attempt {
 public:
  TensorOperation(Compute compute, uint64_t token, SiteId site)
      : compute_(compute), token_(token), site_(site) {}

  bool advance(Thread by, Task& /*stream*/) override {
    const Accessor accessor{by, site_};
    const Side outside(false);
    const bool was_collecting = collector.is_on();
    collector.turn_off();
    computing = &accessor;
    compute_(token_);
    computing = nullptr;
    if (was_collecting) collector.turn_on();
    return true;
  }
  void describe(Stall::Blocked& /*blocked*/) const override {}

 private:
  Compute compute_;
  uint64_t token_;
  SiteId site_;
};

}  // namespace

FENCELINE_EXPORT void fenceline_python_set_collector(bool (*is_on)(), void (*turn_off)(),
                                                     void (*turn_on)()) {
  collector = {is_on, turn_off, turn_on};
}

FENCELINE_EXPORT hipError_t fenceline_python_enqueue(hipStream_t handle, Compute compute,
                                                     uint64_t token) {
  hip::Call call("an operation of PyTorch's");
  Stream* stream = call.stream(handle);
  if (!stream) return call.error;
  const Exchange work{
      [=, site = call.site] { return std::make_unique<TensorOperation>(compute, token, site); },
      std::make_shared<std::shared_ptr<Completion>>()};
  return call.submit(*stream, {work, hipGraphNodeTypeKernel, hipKernelNodeParams{}});
}

// Reports `size` bytes at each start. Returns whether a read has met any that are unwritten.
FENCELINE_EXPORT bool fenceline_python_access(const uintptr_t* starts, size_t count, size_t size,
                                              bool writes) {
  const Side inside(true);
  Machine& machine = *current_machine();
  Memory& memory = machine.memory();
  const Accessor by = accessor_now(machine);
  bool meets_unwritten = false;
  for (const uintptr_t start : std::span(starts, count)) {
    if (writes) {
      write_on_host(machine, by, start, size, nullptr);
      memory.unwritten.overwrite(start, size);
      continue;
    }
    read_on_host(machine, by, start, size);
    const Allocation* allocation = memory.address_space.find_holding(start, size);
    meets_unwritten |= allocation && (!allocation->written().all(start - allocation->base, size) ||
                                      memory.unwritten.is_tainted(start, size));
  }
  return meets_unwritten;
}

// Sets the flag of each element that has an unwritten byte.
FENCELINE_EXPORT void fenceline_python_find_unwritten(const uintptr_t* starts, size_t count,
                                                      size_t size, bool* flags) {
  const Side inside(true);
  Memory& memory = current_machine()->memory();
  const Accessor by = accessor_now(*current_machine());
  for (size_t i = 0; i < count; ++i) {
    const abi::Taint taint =
        memory.unwritten.load({by.thread.id(), by.site}, memory.address_space.find(starts[i]),
                              starts[i], std::min(size, kWordBytes));
    flags[i] = taint.bits != 0;
    if (flags[i]) latest_origin = taint.origin;
  }
}

// These two are about values that have been computed from what that has found.

FENCELINE_EXPORT void fenceline_python_make_unwritten(const uintptr_t* starts, size_t count,
                                                      size_t size) {
  const Side inside(true);
  Memory& memory = current_machine()->memory();
  const Accessor by = accessor_now(*current_machine());
  const size_t bytes = std::min(size, kWordBytes);
  for (const uintptr_t start : std::span(starts, count))
    memory.unwritten.store({by.thread.id(), by.site},
                           memory.address_space.find_holding(start, bytes), start, bytes,
                           {UINT64_MAX >> (64 - 8 * bytes), latest_origin});
}

FENCELINE_EXPORT void fenceline_python_use_unwritten() {
  const Side inside(true);
  const Accessor by = accessor_now(*current_machine());
  current_machine()->memory().unwritten.use({by.thread.id(), by.site}, abi::Use::kCall,
                                            latest_origin);
}

FENCELINE_EXPORT void fenceline_python_assume_written(uintptr_t start, size_t size) {
  Memory& memory = current_machine()->memory();
  Allocation* allocation = memory.address_space.find_holding(start, size);
  if (!allocation) return;
  allocation->written().set(start - allocation->base, size, true);
  memory.unwritten.overwrite(start, size);
}

// The caching allocator gives the memory to another tensor. Its bytes count as unwritten again,
// unless work that is still to run may read the earlier one's.
FENCELINE_EXPORT void fenceline_python_reuse(hipStream_t handle, void* pointer) {
  hip::Call call("an allocation of PyTorch's", hip::kQuery);
  Allocation& allocation = *call.allocation_at(pointer);
  allocation.allocated_at = call.site;
  const auto is_idle = [](const Stream& stream) { return !stream.last() || stream.last()->done; };
  if (!call.capture_of(*call.stream(handle)) &&
      std::ranges::all_of(call.process.context(allocation.device).streams(), is_idle))
    allocation.written().set(0, allocation.size, false);
}

}  // namespace fenceline::python
