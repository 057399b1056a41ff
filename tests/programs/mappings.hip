// Virtual memory, external memory, and the heap of device code.
#include <unistd.h>

#include "cases.h"

constexpr size_t kBytes = 2 << 20;

hipMemGenericAllocationHandle_t create() {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemGenericAllocationHandle_t memory = nullptr;
  assert(hipMemCreate(&memory, kBytes, &properties, 0) == hipSuccess);
  return memory;
}

int* reserve(size_t bytes = kBytes) {
  void* start = nullptr;
  assert(hipMemAddressReserve(&start, bytes, 0, nullptr, 0) == hipSuccess);
  return static_cast<int*>(start);
}

int* map(hipMemGenericAllocationHandle_t memory, int gpu, int* place = reserve(),
         hipMemAccessFlags flags = hipMemAccessFlagsProtReadWrite) {
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, gpu}, flags};
  assert(hipMemMap(place, kBytes, 0, memory, 0) == hipSuccess);
  assert(hipMemSetAccess(place, kBytes, &access, 1) == hipSuccess);
  return place;
}

template <bool Waits>
void through_two_addresses() {
  auto* const memory = create();
  int descriptor = -1;
  assert(hipMemExportToShareableHandle(&descriptor, memory, hipMemHandleTypePosixFileDescriptor,
                                       0) == hipSuccess);
  hipMemGenericAllocationHandle_t imported = nullptr;
  assert(hipMemImportFromShareableHandle(&imported,
                                         reinterpret_cast<void*>(intptr_t{dup(descriptor)}),
                                         hipMemHandleTypePosixFileDescriptor) == hipSuccess);
  int* own = map(memory, 0);
  int* other = map(imported, 1);
  int* out = zeros();
  assert(own != other && hipMemset(own, 0, 64) == hipSuccess);
  finish_all();
  launch(0, 1, 1, [=] __device__ { own[3] = 7; });  // <- race_between_two_addresses
  if (Waits) finish_all();
  launch(1, 1, 1, [=] __device__ { *out = other[3]; });  // <- race_between_two_addresses
  finish_all();
  assert(!Waits || *out == 7);
}

CASE(one_memory_at_two_addresses, "clean") { through_two_addresses<true>(); }
CASE(race_between_two_addresses, "race") { through_two_addresses<false>(); }

CASE(signal_between_two_addresses, "clean") {
  auto* const memory = create();
  int* first = map(memory, 0);
  int* second = map(memory, 0);
  (void)hipMemset(first, 0, 8);
  finish_all();
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) {
      await(second);
      assert(second[1] == 5);
    } else {
      first[1] = 5;
      post(first);
    }
  });
}

CASE(a_range_of_two_mappings, "clean") {
  constexpr size_t kWords = kBytes / sizeof(int);
  int* start = reserve(2 * kBytes);
  map(create(), 0, start);
  map(create(), 0, start + kWords);
  assert(hipMemsetD32(start + kWords - 2, 9, 4) == hipSuccess);
  launch(0, 1, 4, [=] __device__ { assert(start[kWords - 2 + threadIdx.x] == 9); });
  finish_all();
  assert(hipMemUnmap(start, 2 * kBytes) == hipSuccess &&
         hipMemAddressFree(start, 2 * kBytes) == hipSuccess);
}

CASE(contents_outlive_a_mapping, "clean") {
  auto* const memory = create();
  int* place = map(memory, 0);
  launch(0, 1, 1, [=] __device__ { *place = 4; });
  assert(hipMemUnmap(place, kBytes) == hipSuccess);
  map(memory, 0, place);
  launch(0, 1, 1, [=] __device__ { assert(*place == 4); });
}

CASE(reserved_and_not_mapped, "invalid-access") {
  int* place = reserve();
  launch(0, 1, 1, [=] __device__ { *place = 1; });  // <- reserved_and_not_mapped
}

CASE(unmapped_again, "use-after-free") {
  int* place = map(create(), 0);
  (void)hipMemUnmap(place, kBytes);
  launch(0, 1, 1, [=] __device__ { *place = 1; });  // <- unmapped_again
}

CASE(gpu_without_access, "invalid-access/no-peer-access") {
  int* place = map(create(), 1);
  launch(0, 1, 1, [=] __device__ { *place = 1; });  // <- gpu_without_access
}

CASE(mapped_for_reading, "invalid-access") {
  int* place = map(create(), 0, reserve(), hipMemAccessFlagsProtRead);
  launch(0, 1, 1, [=] __device__ { *place = 1; });  // <- mapped_for_reading
}

CASE(new_memory_is_unwritten, "uninitialized") {
  int* place = map(create(), 0);
  launch(0, 1, 1, [=] __device__ { place[1] = place[0] + 1; });  // <- new_memory_is_unwritten
}

CASE(external_memory, "clean") {
  int* own = nullptr;
  (void)hipMalloc(&own, 4096);
  (void)hipMemsetD32(own, 6, 1024);
  hipExternalMemoryHandleDesc description{.type = hipExternalMemoryHandleTypeOpaqueFd,
                                          .size = 4096};
  assert(hipMemGetHandleForAddressRange(&description.handle.fd, own, 4096,
                                        hipMemRangeHandleTypeDmaBufFd, 0) == hipSuccess);
  finish_all();
  (void)hipSetDevice(1);
  hipExternalMemory_t memory = nullptr;
  const hipExternalMemoryBufferDesc part{.offset = 64, .size = 64};
  void* buffer = nullptr;
  assert(hipImportExternalMemory(&memory, &description) == hipSuccess);
  assert(hipExternalMemoryGetMappedBuffer(&buffer, memory, &part) == hipSuccess);
  launch(1, 1, 1, [=] __device__ { assert(*static_cast<int*>(buffer) == 6); });
  assert(hipFree(buffer) == hipSuccess && hipDestroyExternalMemory(memory) == hipSuccess);
}

CASE(external_memory_that_is_imported_again_and_again, "clean") {
  constexpr size_t kBytes = size_t{32} << 30;
  void* own = nullptr;
  hipExternalMemoryHandleDesc description{.type = hipExternalMemoryHandleTypeOpaqueFd,
                                          .size = kBytes};
  assert(hipMalloc(&own, kBytes) == hipSuccess);
  assert(hipMemGetHandleForAddressRange(&description.handle.fd, own, kBytes,
                                        hipMemRangeHandleTypeDmaBufFd, 0) == hipSuccess);
  const hipExternalMemoryBufferDesc whole{.size = kBytes};
  std::vector<void*> buffers(1000);
  for (void*& buffer : buffers) {
    hipExternalMemory_t memory = nullptr;
    assert(hipImportExternalMemory(&memory, &description) == hipSuccess &&
           hipExternalMemoryGetMappedBuffer(&buffer, memory, &whole) == hipSuccess &&
           hipDestroyExternalMemory(memory) == hipSuccess);
  }
  assert(hipFree(buffers.front()) == hipSuccess);
  launch(0, 1, 1, [last = buffers.back()] __device__ { *static_cast<int*>(last) = 1; });
}

CASE(mapping_of_a_dma_buf, "clean") {
  int* own = zeros(3);
  int descriptor = -1;
  int* mapped = nullptr;
  hipMemGenericAllocationHandle_t memory = nullptr;
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  own[1] = 6;
  assert(hipMemGetHandleForAddressRange(&descriptor, own, 12, hipMemRangeHandleTypeDmaBufFd, 0) ==
         hipSuccess);
  assert(hipMemImportFromShareableHandle(&memory, __builtin_bit_cast(void*, intptr_t{descriptor}),
                                         hipMemHandleTypePosixFileDescriptor) == hipSuccess);
  assert(hipMemAddressReserve(reinterpret_cast<void**>(&mapped), 4096, 0, nullptr, 0) ==
         hipSuccess);
  assert(hipMemMap(mapped, 4096, 0, memory, 0) == hipSuccess &&
         hipMemSetAccess(mapped, 4096, &access, 1) == hipSuccess);
  launch(1, 1, 1, [=] __device__ { mapped[2] = mapped[1] + 1; });
  finish_all();
  assert(hipMemUnmap(mapped, 4096) == hipSuccess && hipMemRelease(memory) == hipSuccess);
  assert(own[2] == 7 && hipFree(own) == hipSuccess);
}

CASE(new_and_delete_in_a_kernel, "clean") {
  int** kept = zeros<int*>(64);
  launch(0, 1, 64, [=] __device__ { kept[threadIdx.x] = new int[2]{1, 2}; });
  launch(0, 1, 64, [=] __device__ {
    assert(kept[63 - threadIdx.x][1] == 2);
    delete[] kept[63 - threadIdx.x];
  });
}

CASE(overrun_of_a_kernels_malloc, "out-of-bounds/past-end") {
  launch(0, 1, 3, [] __device__ {
    static_cast<int*>(malloc(8))[threadIdx.x] = 1;  // <- overrun_of_a_kernels_malloc
  });
}

CASE(use_after_a_kernels_free, "use-after-free") {
  launch(0, 1, 1, [] __device__ {
    int* word = static_cast<int*>(malloc(4));
    free(word);
    *word = 1;  // <- use_after_a_kernels_free
  });
}

CASE(free_while_another_thread_uses_it, "use-after-free") {
  int** kept = zeros<int*>();
  launch(0, 1, 1, [=] __device__ { *kept = new int(0); });
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 0) **kept = 1;  // <- free_while_another_thread_uses_it
    if (blockIdx.x == 1) delete *kept;
  });
}

CASE(kernel_frees_twice, "program-failed") {
  launch(0, 1, 1, [] __device__ {
    void* word = malloc(4);
    free(word);
    free(word);  // <- kernel_frees_twice
  });
}

CASE(fill_without_access, "invalid-access/no-peer-access") {
  int* place = reserve();
  assert(hipMemMap(place, kBytes, 0, create(), 0) == hipSuccess);
  (void)hipMemset(place, 0, 64);  // <- fill_without_access
  finish_all();
}

CASE(exported_memory_is_given_back, "clean") {
  size_t before = 0;
  size_t after = 0;
  size_t total = 0;
  int descriptor = -1;
  assert(hipMemGetInfo(&before, &total) == hipSuccess);
  auto* const memory = create();
  assert(hipMemExportToShareableHandle(&descriptor, memory, hipMemHandleTypePosixFileDescriptor,
                                       0) == hipSuccess);
  assert(close(descriptor) == 0 && hipMemRelease(memory) == hipSuccess);
  assert(hipMemGetInfo(&after, &total) == hipSuccess && after == before);
}
