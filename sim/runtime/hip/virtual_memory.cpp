// Virtual memory management: addresses and memory are had apart, and mapped to each other.
#include "sim/runtime/hip/allocation.h"
#include "sim/runtime/hip/exports.h"
#include "sim/runtime/hip/external_memory.h"
#include "sim/runtime/hip/waits.h"
#include "sim/support/round_up.h"

using namespace fenceline;
using hip::Call;
using hip::kQuery;

namespace {

constexpr size_t kMappingGranule = 4096;

struct PhysicalMemory {
  Allocation* allocation = nullptr;
  hipMemAllocationProp properties{};
  uint64_t references = 1;
  uint64_t mappings = 0;
  bool is_exported = false;  // A descriptor may keep it alive.
  bool is_borrowed = false;  // It is from hipMalloc, and ends with hipFree.
};

struct VirtualMemory {
  Handles<hipMemGenericAllocationHandle_t, PhysicalMemory> all;
  std::map<const Allocation*, hipMemGenericAllocationHandle_t> handles;  // By backing.
};

using ExportedMemory = hip::Exports<hipMemGenericAllocationHandle_t>;

VirtualMemory& virtual_memory(const Call& call) {
  return call.process.group.state<VirtualMemory>();
}

PhysicalMemory* physical_memory(Call& call, hipMemGenericAllocationHandle_t handle) {
  PhysicalMemory* memory = virtual_memory(call).all.find(handle);
  return call.require(memory && (memory->references != 0 || memory->mappings != 0),
                      "the handle was released or never created")
             ? memory
             : nullptr;
}

void free_if_unused(const Call& call, const PhysicalMemory& memory) {
  if (memory.references != 0 || memory.mappings != 0 || memory.is_borrowed) return;
  call.machine.device(memory.allocation->device).set_counted(*memory.allocation, false);
  if (!memory.is_exported)
    call.machine.memory().address_space.free(*memory.allocation, call.host.thread(), call.site);
}

GpuContext* gpu_for(Call& call, const hipMemAllocationProp* properties, hipError_t code) {
  if (!call.require_given({properties})) return nullptr;
  if (properties->location.type >= hipMemLocationTypeHost &&
      properties->location.type <= hipMemLocationTypeHostNumaCurrent && !call.is_before(7, 2))
    call.refuse("for memory on the host");
  call.require(properties->type == hipMemAllocationTypePinned ||
                   properties->type == hipMemAllocationTypeUncached,
               "the type is unknown");
  return hip::gpu_at(call, properties->location, code);
}

Allocation* reservation_of(Call& call, void* pointer, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Allocation* found = call.machine.memory().address_space.find_whole(address);
  return call.require(found && found->is_reservation && size != 0 && found->holds(address, size),
                      "the range is empty, or not inside one reservation")
             ? found
             : nullptr;
}

// Those that the range consists of. Empty after a failure.
std::vector<Allocation*> mappings_in(Call& call, void* pointer, size_t size) {
  std::vector<Allocation*> mappings;
  call.require(size != 0, "the size is 0");
  for (size_t done = 0; done < size && !call.failed();) {
    void* start = static_cast<std::byte*>(pointer) + done;
    Allocation* mapping = mappings.emplace_back(call.allocation_at(start));
    if (call.require(mapping && mapping->is_mapping && to_pointer(mapping->base) == start &&
                         mapping->extent() <= size - done,
                     "the range does not consist of whole mappings"))
      done += mapping->extent();
  }
  return call.failed() ? std::vector<Allocation*>{} : mappings;
}

const Allocation* mapping_at(Call& call, const void* pointer) {
  const Allocation* mapping = call.allocation_at(pointer);
  return call.require(mapping && mapping->is_mapping, "nothing is mapped there") ? mapping
                                                                                 : nullptr;
}

// On AMD, the descriptors of both kinds of export are dma-bufs. Null after a failure.
const hipMemGenericAllocationHandle_t* handle_of_descriptor(Call& call, int descriptor) {
  using DmaBuffers = hip::Exports<hip::DmaBuffer>;
  if (!DmaBuffers::has(call, descriptor)) return ExportedMemory::find(call, descriptor);
  Allocation* allocation = DmaBuffers::find(call, descriptor)->allocation;
  if (!call.require(!allocation->freed, "the memory has been freed")) return nullptr;
  if (allocation->is_divided) call.refuse("for a symmetric heap");
  auto& handle = virtual_memory(call).handles[allocation];
  if (!handle) {
    call.process.group.share();
    handle = virtual_memory(call).all.add(
        {.allocation = allocation,
         .properties = {.type = hipMemAllocationTypePinned,
                        .location = {hipMemLocationTypeDevice,
                                     call.ordinal_of(allocation->device)}},
         .references = 0,
         .is_borrowed = true});
  }
  return &handle;
}

// Older runtimes change the mapping in a null stream.
void wait_before_unmapping(const Call& call, const Allocation& mapping) {
  if (call.is_before(7, 14)) {
    hip::synchronize(
        call, hip::work_of(
                  call, (call.is_before(7) ? call.process.context(mapping.device) : call.context())
                            .null_stream()));
    return;
  }
  std::set<DeviceId> users = mapping.readable_by;
  users.insert(mapping.open_to.begin(), mapping.open_to.end());
  users.insert(mapping.device);
  for (const DeviceId gpu : users) call.process.context(gpu).drain(call.name);
}

}  // namespace

FENCELINE_EXPORT hipError_t
hipMemGetAllocationGranularity(size_t* granularity, const hipMemAllocationProp* properties,
                               hipMemAllocationGranularity_flags option) {
  Call call(__func__, kQuery);
  gpu_for(call, properties, hipErrorInvalidValue);
  call.require(std::bit_cast<uint32_t>(option) <= hipMemAllocationGranularityRecommended,
               "the option is unknown");
  return call.give(granularity, kMappingGranule);
}

// The wanted address is only a hint, which is never taken.
FENCELINE_EXPORT hipError_t hipMemAddressReserve(void** pointer, size_t size, size_t alignment,
                                                 void* /*wanted*/, unsigned long long flags) {
  Call call(__func__);
  call.require(pointer && flags == 0, "the result pointer is null, or the flags are not 0");
  if (!call.require(size != 0 && size % kMappingGranule == 0 &&
                        (alignment == 0 || std::has_single_bit(alignment)),
                    "the size is no multiple of the granularity, or the alignment no power of two",
                    call.is_before(7) ? hipErrorOutOfMemory : hipErrorInvalidValue))
    return call.error;
  const Allocation* reservation = call.machine.memory().address_space.reserve(size, alignment);
  if (!call.require(reservation != nullptr, "there are not so many addresses", hipErrorOutOfMemory))
    return call.error;
  return call.give(pointer, to_pointer(reservation->base));
}

FENCELINE_EXPORT hipError_t hipMemAddressFree(void* pointer, size_t size) {
  Call call(__func__);
  Allocation* reservation = reservation_of(call, pointer, std::min<size_t>(size, 1));
  if (call.require(reservation && to_pointer(reservation->base) == pointer,
                   "the pointer is not the start of a reservation") &&
      call.require(std::ranges::all_of(reservation->parts,
                                       [](const auto& part) { return part.second->freed; }),
                   "memory is still mapped there", hipErrorUnknown))
    reservation->freed = true;
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t size,
                                         const hipMemAllocationProp* properties,
                                         unsigned long long flags) {
  Call call(__func__);
  call.require(handle && flags == 0, "the result pointer is null, or the flags are not 0");
  call.require(size != 0 && size % kMappingGranule == 0,
               "the size is no multiple of the granularity");
  const GpuContext* owner =
      gpu_for(call, properties, call.is_before(7) ? hipErrorInvalidValue : hipErrorInvalidDevice);
  if (!owner ||
      !call.require(properties->requestedHandleType <= hipMemHandleTypePosixFileDescriptor,
                    "only file descriptors can be exported", hipErrorNotSupported))
    return call.error;
  const bool uncached = properties->type == hipMemAllocationTypeUncached;
  void* hidden = nullptr;
  Allocation* allocation = hip::allocate_on(
      call, owner->gpu, &hidden, {.coarse = !uncached, .uncached = uncached, .size = size});
  if (!allocation) return call.error;
  if (!call.machine.memory().address_space.make_shareable(*allocation))
    call.machine.stop_at({LimitReached::Which::kAddressSpace, size});
  return call.give(handle, virtual_memory(call).handles[allocation] =
                               virtual_memory(call).all.add({allocation, *properties}));
}

FENCELINE_EXPORT hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
  Call call(__func__);
  PhysicalMemory* memory = physical_memory(call, handle);
  if (!call.require(memory && memory->references != 0, "the handle has been released already"))
    return call.error;
  --memory->references;
  free_if_unused(call, *memory);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipMemMap(void* pointer, size_t size, size_t offset,
                                      hipMemGenericAllocationHandle_t handle,
                                      unsigned long long flags) {
  Call call(__func__);
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  call.require(offset == 0 && flags == 0, "the offset and the flags must be 0");
  PhysicalMemory* memory = physical_memory(call, handle);
  Allocation* reservation = reservation_of(call, pointer, size);
  if (!reservation) return call.error;
  if (call.is_before(7, 14))
    hip::synchronize(
        call, hip::work_of(call, call.process.context(memory->allocation->device).null_stream()));
  const auto is_in_the_way = [&](const auto& part) {
    return !part.second->freed && part.first < address + size &&
           address < part.first + part.second->extent();
  };
  call.require((address | size) % kMappingGranule == 0 &&
                   size <= round_up(memory->allocation->extent(), kMappingGranule),
               "the range is not aligned, or is larger than the memory");
  const auto above = reservation->parts.lower_bound(address + size);
  const auto below = reservation->parts.lower_bound(address);
  if (!call.require(std::none_of(below == reservation->parts.begin() ? below : std::prev(below),
                                 above, is_in_the_way),
                    "memory is mapped there already"))
    return call.error;
  call.machine.strategy().touch({Resource::Kind::kMappings});
  Allocation* mapping = call.machine.memory().address_space.map(*reservation, address, size,
                                                                *memory->allocation, call.site);
  if (!mapping) call.machine.stop_at({LimitReached::Which::kAddressSpace, size});
  if (memory->is_borrowed) memory->allocation->openings.push_back(mapping);
  call.process.group.catch_up();
  ++memory->mappings;
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipMemUnmap(void* pointer, size_t size) {
  Call call(__func__);
  for (const Allocation* mapping : mappings_in(call, pointer, size))
    wait_before_unmapping(call, *mapping);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  for (Allocation* mapping : mappings_in(call, pointer, size)) {
    PhysicalMemory& memory =
        *virtual_memory(call).all.find(virtual_memory(call).handles.at(mapping->backing));
    call.machine.memory().address_space.unmap(
        *mapping, --memory.mappings == 0 && !memory.is_borrowed, call.host.thread(), call.site);
    free_if_unused(call, memory);
  }
  call.process.group.catch_up();
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemSetAccess(void* pointer, size_t size,
                                            const hipMemAccessDesc* list, size_t count) {
  Call call(__func__);
  call.require(list && count != 0, "the list is null or empty");
  const std::vector<Allocation*> mappings = mappings_in(call, pointer, size);
  call.machine.strategy().touch({Resource::Kind::kMappings});
  for (size_t i = 0; i < count && !call.failed(); ++i) {
    const GpuContext* user = hip::gpu_at(call, list[i].location);
    const hipMemAccessFlags flags = list[i].flags;
    if (!call.require(flags == hipMemAccessFlagsProtNone || flags == hipMemAccessFlagsProtRead ||
                          flags == hipMemAccessFlagsProtReadWrite,
                      "the flags are unknown"))
      break;
    for (Allocation* mapping : mappings) {
      mapping->open_to.erase(user->gpu.id);
      mapping->readable_by.erase(user->gpu.id);
      if (flags == hipMemAccessFlagsProtReadWrite) mapping->open_to.insert(user->gpu.id);
      if (flags == hipMemAccessFlagsProtRead) mapping->readable_by.insert(user->gpu.id);
    }
  }
  return call.error;
}

FENCELINE_EXPORT hipError_t hipMemGetAccess(unsigned long long* flags,
                                            const hipMemLocation* location, void* pointer) {
  Call call(__func__, kQuery);
  const GpuContext* user = call.require_given({location}) ? hip::gpu_at(call, *location) : nullptr;
  const Allocation* mapping = mapping_at(call, pointer);
  if (!mapping) return call.error;
  if (mapping->is_open_to(user->gpu.id)) return call.give(flags, hipMemAccessFlagsProtReadWrite);
  return call.give(flags, mapping->readable_by.contains(user->gpu.id) ? hipMemAccessFlagsProtRead
                                                                      : hipMemAccessFlagsProtNone);
}

FENCELINE_EXPORT hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* handle,
                                                         void* pointer) {
  Call call(__func__, kQuery);
  call.require_given({handle});
  const Allocation* mapping = mapping_at(call, pointer);
  if (!mapping) return call.error;
  auto* const own = virtual_memory(call).handles.at(mapping->backing);
  ++virtual_memory(call).all.find(own)->references;
  return call.give(handle, own);
}

FENCELINE_EXPORT hipError_t hipMemGetAllocationPropertiesFromHandle(
    hipMemAllocationProp* properties, hipMemGenericAllocationHandle_t handle) {
  Call call(__func__, kQuery);
  const PhysicalMemory* memory = physical_memory(call, handle);
  return memory ? call.give(properties, memory->properties) : call.error;
}

FENCELINE_EXPORT hipError_t hipMemExportToShareableHandle(void* descriptor,
                                                          hipMemGenericAllocationHandle_t handle,
                                                          hipMemAllocationHandleType type,
                                                          unsigned long long flags) {
  Call call(__func__, kQuery);
  PhysicalMemory* memory = physical_memory(call, handle);
  if (!call.require(memory && flags == 0 && type == memory->properties.requestedHandleType &&
                        type != hipMemHandleTypeNone,
                    "the flags are not 0, or the memory was not created for that type of handle"))
    return call.error;
  memory->is_exported = true;
  return ExportedMemory::give(call, descriptor, handle);
}

// Up to ROCm 7.0 it takes the address of the descriptor, and later its value.
FENCELINE_EXPORT hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* handle,
                                                            void* descriptor,
                                                            hipMemAllocationHandleType type) {
  constexpr uintptr_t kLargestDescriptor = 1 << 20;
  Call call(__func__, kQuery);
  const auto value = reinterpret_cast<uintptr_t>(descriptor);
  const bool takes_address = call.is_before(7, 1);
  call.require(takes_address == (value > kLargestDescriptor && value <= INT64_MAX),
               takes_address
                   ? "before ROCm 7.1 this takes a pointer to the descriptor"
                   : "since ROCm 7.1 this takes the descriptor itself, and no pointer to it");
  if (!call.require(handle && descriptor && type == hipMemHandleTypePosixFileDescriptor,
                    "an argument is null, or the handle is no file descriptor"))
    return call.error;
  const auto* found = handle_of_descriptor(
      call, takes_address ? *static_cast<const int*>(descriptor) : static_cast<int>(value));
  if (!found) return call.error;
  PhysicalMemory& memory = *virtual_memory(call).all.find(*found);
  ++memory.references;
  call.machine.device(memory.allocation->device).set_counted(*memory.allocation, true);
  return call.give(handle, *found);
}
