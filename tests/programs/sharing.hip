// IPC handles, managed variables, stream-ordered allocation, callbacks and stream values.
#include <mutex>

#include "cases.h"

int* allocated() {
  int* memory = nullptr;
  (void)hipMalloc(&memory, 4 * sizeof(int));
  return memory;
}

int* opened_on(int gpu, int* memory) {
  hipIpcMemHandle_t handle;
  void* opened = nullptr;
  (void)hipIpcGetMemHandle(&handle, memory);
  (void)hipSetDevice(gpu);
  assert(hipIpcOpenMemHandle(&opened, handle, hipIpcMemLazyEnablePeerAccess) == hipSuccess);
  return static_cast<int*>(opened);
}

CASE(ipc_memory_and_event, "clean") {
  int* memory = allocated();
  hipEvent_t event = nullptr;
  hipIpcEventHandle_t handle;
  (void)hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming);
  (void)hipIpcGetEventHandle(&handle, event);
  int* opened = opened_on(1, memory);
  hipEvent_t same = nullptr;
  (void)hipIpcOpenEventHandle(&same, handle);
  launch(0, 1, 1, [=] __device__ { *memory = 5; });
  (void)hipEventRecord(event, nullptr);
  (void)hipSetDevice(1);
  (void)hipStreamWaitEvent(nullptr, same, 0);
  launch(1, 1, 1, [=] __device__ { assert(*opened == 5); });
  (void)hipEventRecord(same, nullptr);
  (void)hipIpcCloseMemHandle(opened);
}

CASE(closed_handle, "invalid-access") {
  int* opened = opened_on(1, allocated());
  (void)hipIpcCloseMemHandle(opened);
  launch(1, 1, 1, [=] __device__ { *opened = 1; });  // <- closed_handle
}

CASE(owner_frees_shared_memory, "use-after-free") {
  int* memory = allocated();
  int* opened = opened_on(1, memory);
  launch(1, 1, 1, [=] __device__ { *opened = 1; });  // <- owner_frees_shared_memory
  (void)hipFree(memory);
}

CASE(pointer_attributes, "clean") {
  (void)hipSetDevice(2);
  int* memory = allocated();
  void* start = nullptr;
  size_t size = 0;
  int gpu = 0;
  (void)hipPointerGetAttribute(&start, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, memory + 3);
  (void)hipPointerGetAttribute(&size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, memory + 3);
  (void)hipPointerGetAttribute(&gpu, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, memory);
  assert(start == memory && size == 16 && gpu == 2);
  assert(hipPointerGetAttribute(&gpu, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &size) ==
         hipErrorInvalidValue);
}

__managed__ int everyones[2] = {1, 2};

template <bool Synchronizes>
void use_managed_variable() {
  (void)hipMemPrefetchAsync(everyones, sizeof everyones, 1);
  (void)hipMemAdvise(everyones, sizeof everyones, hipMemAdviseSetReadMostly, 0);
  everyones[0] += 10;
  launch(1, 1, 1,
         [] __device__ { everyones[1] += everyones[0]; });  // <- managed_variable_read_early
  if (Synchronizes) (void)hipDeviceSynchronize();
  assert(everyones[1] == 13 || !Synchronizes);  // <- managed_variable_read_early
}

CASE(managed_variable, "clean") { use_managed_variable<true>(); }
CASE(managed_variable_read_early, "race") { use_managed_variable<false>(); }

CASE(copy_of_slices, "clean") {
  char host[2][2][3] = {{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}, {10, 11, 12}}};
  hipMemcpy3DParms copy{.srcPos = {1, 1, 0}, .srcPtr = {host, 3, 3, 2}, .extent = {2, 1, 2}};
  (void)hipMalloc3D(&copy.dstPtr, copy.extent);
  (void)hipMemcpy3D(&copy);
  launch(0, 1, 1,
         [to = copy.dstPtr] __device__ { assert(static_cast<char*>(to.ptr)[to.pitch + 1] == 12); });
}

template <bool AfterAllocation, bool BeforeFree>
void use_in_another_stream() {
  hipStream_t owner = new_stream();
  hipStream_t user = new_stream();
  hipEvent_t event = nullptr;
  int* memory = nullptr;
  (void)hipEventCreate(&event);
  (void)hipMallocAsync(&memory, sizeof(int), owner);  // <- use_before_allocation
  (void)hipEventRecord(event, owner);
  if (AfterAllocation) (void)hipStreamWaitEvent(user, event, 0);
  const auto body = [=] __device__ {
    *memory = 1;  // <- use_before_allocation use_after_async_free
  };
  launch(0, 1, 1, body, user);
  (void)hipEventRecord(event, user);
  if (BeforeFree) (void)hipStreamWaitEvent(owner, event, 0);
  (void)hipFreeAsync(memory, owner);  // <- use_after_async_free
}

CASE(stream_ordered_allocation, "clean") { use_in_another_stream<true, true>(); }
CASE(use_before_allocation, "race") { use_in_another_stream<false, true>(); }
CASE(use_after_async_free, "use-after-free") { use_in_another_stream<true, false>(); }

CASE(queued_free_makes_room, "clean") {
  size_t before = 0;
  size_t after = 0;
  void* memory = nullptr;
  (void)hipMemGetInfo(&before, nullptr);
  (void)hipMallocAsync(&memory, 1 << 20, nullptr);
  (void)hipFreeAsync(memory, nullptr);
  (void)hipMemGetInfo(&after, nullptr);
  assert(after == before);
}

CASE(pool_memory_starts_unwritten, "uninitialized") {
  hipMemPool_t pool = nullptr;
  int* memory = nullptr;
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  (void)hipDeviceGetDefaultMemPool(&pool, 0);
  (void)hipMallocFromPoolAsync(reinterpret_cast<void**>(&memory), sizeof(int), pool, nullptr);
  (void)hipMemPoolSetAccess(pool, &access, 1);
  finish_all();
  launch(1, 1, 1, [=] __device__ { ++*memory; });  // <- pool_memory_starts_unwritten
}

void double_it(void* value) {
  *static_cast<int*>(value) *= 2;  // <- host_does_not_wait_for_callback
}

template <bool Synchronizes>
void between_two_kernels() {
  int* value = zeros();
  launch(0, 1, 1, [=] __device__ { *value = 3; });
  (void)hipStreamSynchronize(nullptr);
  (void)hipLaunchHostFunc(nullptr, double_it, value);
  if (Synchronizes) {
    launch(0, 1, 1, [=] __device__ { *value += 1; });
    (void)hipStreamAddCallback(
        nullptr, [](hipStream_t, hipError_t, void* data) { double_it(data); }, value, 0);
    (void)hipStreamSynchronize(nullptr);
  }
  assert(*value == 14 || !Synchronizes);
}

CASE(callbacks_in_stream_order, "clean") { between_two_kernels<true>(); }
CASE(host_does_not_wait_for_callback, "race") { between_two_kernels<false>(); }

CASE(callback_needs_a_held_lock, "deadlock") {
  static std::mutex mutex;
  const std::lock_guard held(mutex);
  (void)hipLaunchHostFunc(nullptr, [](void*) { const std::lock_guard again(mutex); }, nullptr);
  (void)hipStreamSynchronize(nullptr);  // <- callback_needs_a_held_lock
}

void signal_by_streams(uint32_t sent, unsigned test) {
  int* data = zeros();
  int* flag = zeros();
  (void)hipSetDevice(1);
  (void)hipStreamWaitValue32(nullptr, flag, 2, test, 0xff);  // <- value_never_written
  launch(1, 1, 1, [=] __device__ { assert(*data == 7); });
  launch(0, 1, 1, [=] __device__ { *data = 7; });
  (void)hipStreamWriteValue32(nullptr, flag, sent, 0);
  finish_all();
}

CASE(streams_signal_by_values, "clean") {
  signal_by_streams(3, hipStreamWaitValueGte);
  signal_by_streams(0x102, hipStreamWaitValueEq);
  signal_by_streams(6, hipStreamWaitValueAnd);
}
CASE(value_never_written, "deadlock") { signal_by_streams(0x301, hipStreamWaitValueGte); }

CASE(kernel_does_not_release_to_stream, "race/missing-release") {
  int* data = zeros();
  auto* flag = zeros<uint64_t>();
  launch(0, 1, 1, [=] __device__ {
    *data = 7;  // <- kernel_does_not_release_to_stream
    __hip_atomic_store(flag, 1, kRelaxed, kSystem);
  });
  (void)hipSetDevice(1);
  (void)hipStreamWaitValue64(nullptr, flag, 1, hipStreamWaitValueEq, UINT64_MAX);
  launch(1, 1, 1, [=] __device__ { assert(*data == 7); });
}

CASE(write_queued_behind_its_wait, "deadlock/queued-behind") {
  int* flag = zeros();
  (void)hipStreamWaitValue32(nullptr, flag, 1, hipStreamWaitValueEq, UINT32_MAX);
  (void)hipStreamWriteValue32(nullptr, flag, 1, 0);  // <- write_queued_behind_its_wait
}
