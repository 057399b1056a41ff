// What streams, events and copies order, and what they do not.
#include <cstring>

#include "cases.h"

__global__ void increment(int* word) { *word += 1; }

hipEvent_t record(hipStream_t stream, unsigned flags = hipEventDefault) {
  hipEvent_t event = nullptr;
  (void)hipEventCreateWithFlags(&event, flags);
  (void)hipEventRecord(event, stream);
  return event;
}

CASE(two_streams, "race/missing-stream-dependency") {
  int* word = zeros();
  increment<<<1, 1, 0, new_stream(hipStreamDefault)>>>(word);  // <- two_streams
  increment<<<1, 1, 0, new_stream(hipStreamDefault)>>>(word);  // <- two_streams
}

CASE(null_stream_between_blocking_streams, "clean") {
  int* word = zeros();
  increment<<<1, 1, 0, new_stream(hipStreamDefault)>>>(word);
  increment<<<1, 1>>>(word);
  increment<<<1, 1, 0, new_stream(hipStreamDefault)>>>(word);
}

CASE(null_stream_and_non_blocking, "race/missing-stream-dependency") {
  int* word = zeros();
  increment<<<1, 1>>>(word);
  increment<<<1, 1, 0, new_stream()>>>(word);
}

void through_event(int second_gpu, unsigned flags) {
  int* word = zeros();
  hipStream_t first = new_stream();
  increment<<<1, 1, 0, first>>>(word);
  hipEvent_t event = record(first, flags);
  (void)hipSetDevice(second_gpu);
  hipStream_t second = new_stream();
  (void)hipStreamWaitEvent(second, event, 0);
  increment<<<1, 1, 0, second>>>(word);
}
CASE(event_across_gpus, "clean") { through_event(1, hipEventDisableTiming); }
CASE(release_to_device_reaches_the_system, "clean") { through_event(1, hipEventReleaseToDevice); }
CASE(device_event_on_one_gpu, "clean") { through_event(0, hipEventDisableSystemFence); }
CASE(device_event_across_gpus, "race/missing-event-dependency") {
  through_event(1, hipEventDisableSystemFence);
}

CASE(device_event_through_the_host, "clean") {
  int* word = zeros();
  increment<<<1, 1>>>(word);
  (void)hipEventSynchronize(record(nullptr, hipEventDisableSystemFence));
  increment<<<1, 1, 0, new_stream()>>>(word);
}

CASE(event_recorded_too_early, "race/missing-stream-dependency") {
  int* word = zeros();
  hipStream_t first = new_stream();
  hipStream_t second = new_stream();
  (void)hipStreamWaitEvent(second, record(first), 0);
  increment<<<1, 1, 0, first>>>(word);
  increment<<<1, 1, 0, second>>>(word);
}

CASE(query_orders_like_synchronise, "clean") {
  int* word = zeros();
  hipStream_t stream = new_stream();
  increment<<<1, 1, 0, stream>>>(word);
  while (hipStreamQuery(stream) == hipErrorNotReady) {
  }
  assert(*word == 1);
}

CASE(query_of_a_hung_kernel, "deadlock") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  hipEvent_t event = record(nullptr);
  while (hipEventQuery(event) == hipErrorNotReady) {
  }
}

void memset_then_other_stream(unsigned flags, int offset) {
  int* words = nullptr;
  (void)hipExtMallocWithFlags(reinterpret_cast<void**>(&words), 2 * sizeof(int), flags);
  (void)hipMemset(words + offset, 0, sizeof(int));  // <- coarse_memset_returns_early
  increment<<<1, 1, 0, new_stream()>>>(words + offset);
}
CASE(coarse_memset_returns_early, "race") { memset_then_other_stream(hipDeviceMallocDefault, 0); }
CASE(interior_memset_blocks, "clean") { memset_then_other_stream(hipDeviceMallocDefault, 1); }
CASE(fine_memset_blocks, "clean") { memset_then_other_stream(hipDeviceMallocFinegrained, 0); }

CASE(device_copy_returns_early, "race") {
  int* words = zeros(2);
  (void)hipMemcpy(words, words + 1, sizeof(int), hipMemcpyDeviceToDevice);
  increment<<<1, 1, 0, new_stream()>>>(words);
}

CASE(pinned_download_not_awaited, "race/missing-host-dependency") {
  int* pinned = nullptr;
  (void)hipHostMalloc(&pinned, 2 * sizeof(int));
  (void)hipMemcpyAsync(pinned, zeros(), sizeof(int), hipMemcpyDeviceToHost, new_stream());
  pinned[1] = pinned[0];  // <- pinned_download_not_awaited
}

CASE(pageable_copies, "clean") {
  int* word = zeros();
  hipStream_t stream = new_stream();
  int value = 41;
  (void)hipMemcpyAsync(word, &value, sizeof value, hipMemcpyHostToDevice, stream);
  value = 0;
  increment<<<1, 1, 0, stream>>>(word);
  (void)hipMemcpyAsync(&value, word, sizeof value, hipMemcpyDeviceToHost, stream);
  assert(value == 42);
}

CASE(peer_copy_overtakes_the_producer, "race/missing-event-dependency") {
  int* words = zeros(2);
  increment<<<1, 1>>>(words);
  (void)hipSetDevice(1);
  int* inbox = nullptr;
  (void)hipMalloc(&inbox, sizeof(int));
  (void)hipMemcpyPeer(inbox, 1, words, 0, sizeof(int));  // <- peer_copy_overtakes_the_producer
}

CASE(many_launches, "clean") {
  int* word = zeros();
  for (int i = 0; i < 500; ++i) increment<<<1, 1>>>(word);
  finish_all();
  assert(*word == 500);
}

CASE(download_written_to_a_file_too_soon, "race/missing-host-dependency") {
  int* pinned = nullptr;
  (void)hipHostMalloc(&pinned, sizeof(int));
  (void)hipMemcpyAsync(pinned, zeros(), sizeof(int), hipMemcpyDeviceToHost, new_stream());
  fwrite(pinned, sizeof(int), 1, stdout);  // <- download_written_to_a_file_too_soon
}

struct PartlyRegistered {
  int before;
  int first[2];
  int between;
  int second[2];
  int after;
};

// Registers both arrays, and starts a kernel that writes the second.
PartlyRegistered* partly_in_use() {
  static PartlyRegistered whole;
  (void)hipHostRegister(whole.second, sizeof whole.second, 0);
  (void)hipHostRegister(whole.first, sizeof whole.first, 0);
  int* word = &whole.second[1];
  launch(0, 1, 1, [=] __device__ { *word = 1; }, new_stream());
  return &whole;
}

CASE(fill_over_registered_memory, "race") {
  std::memset(partly_in_use(), 0, sizeof(PartlyRegistered));  // <- fill_over_registered_memory
}

CASE(copy_out_of_registered_memory, "race") {
  static int copy[2];
  std::memcpy(copy, &partly_in_use()->second[1], sizeof copy);  // <- copy_out_of_registered_memory
}

CASE(download_over_registered_memory, "race") {
  const auto* source = zeros<PartlyRegistered>();
  (void)hipMemcpy(partly_in_use(), source, sizeof *source, hipMemcpyDeviceToHost);
}

CASE(staged_upload_of_registered_memory, "race") {
  auto* target = zeros<PartlyRegistered>();
  (void)hipMemcpyAsync(target, partly_in_use(), sizeof *target, hipMemcpyHostToDevice, nullptr);
}

CASE(fill_that_stops_short_of_a_kernel, "clean") {
  std::memset(partly_in_use(), 0, offsetof(PartlyRegistered, second) + sizeof(int));
}

CASE(registered_after_the_launch, "invalid-access --exhaustive") {
  static int word;
  int* mapped = &word;
  launch(0, 1, 1, [=] __device__ { *mapped = 1; });  // <- registered_after_the_launch
  (void)hipHostRegister(mapped, sizeof word, 0);
  (void)hipDeviceSynchronize();
}
