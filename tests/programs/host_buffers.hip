// The host's side of a copy, copies that overlap themselves, and work that misses a capture.
#include <array>
#include <functional>
#include <memory>
#include <thread>

#include "cases.h"

[[gnu::noinline]] void fetch(void* to, size_t bytes) {
  (void)hipMemcpy(to, zeros<char>(bytes), bytes, hipMemcpyDeviceToHost);
}

CASE(buffers_fit_exactly, "clean") {
  static int global[16];
  std::array<int, 16> local{};
  const auto heap = std::make_unique<int[]>(16);
  for (int* buffer : {global, local.data(), heap.get()}) {
    fetch(buffer, 16 * sizeof(int));
    fetch(buffer + 15, sizeof(int));
  }
}

CASE(scalar_is_too_small, "out-of-bounds/past-end") {
  int count = 0;  // <- scalar_is_too_small
  fetch(&count, sizeof(long));
}

CASE(global_is_too_small, "out-of-bounds/past-end") {
  static int table[16];
  fetch(table + 1, sizeof table);
}

CASE(malloc_counts_elements, "out-of-bounds/past-end") {
  void* values = std::malloc(64);  // <- malloc_counts_elements
  (void)hipMemcpyAsync(zeros(64), values, 64 * sizeof(int), hipMemcpyHostToDevice, nullptr);
  std::free(values);
}

CASE(vector_has_moved, "use-after-free/freed") {
  std::vector<int> values(4);
  int* start = values.data();
  values.resize(400);
  fetch(start, 4 * sizeof(int));
}

void download_rows(size_t pitch) {
  std::vector<char> image(3 * 32 + 16);
  (void)hipMemcpy2D(image.data(), pitch, zeros<char>(64), 16, 16, 4, hipMemcpyDeviceToHost);
}
CASE(last_row_ends_with_the_buffer, "clean") { download_rows(32); }
CASE(pitch_is_too_large, "out-of-bounds") { download_rows(33); }

template <class Record>
hipGraphExec_t capture(hipStream_t stream, Record record) {
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  record();
  (void)hipStreamEndCapture(stream, &graph);
  (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  return executable;
}

void capture_upload(bool outlives) {
  int* word = zeros();
  hipStream_t stream = new_stream();
  const int kept = 7;
  hipGraphExec_t graph = capture(stream, [&] {
    const int passing = 7;
    (void)hipMemcpyAsync(word, outlives ? &kept : &passing, sizeof(int), hipMemcpyHostToDevice,
                         stream);
  });
  (void)hipGraphLaunch(graph, stream);
  (void)hipStreamSynchronize(stream);
}
CASE(captured_local_outlives_the_graph, "clean") { capture_upload(true); }
CASE(captured_local_is_gone, "use-after-free/freed") { capture_upload(false); }

CASE(captured_loop_variable_is_gone, "use-after-free/freed") {
  int* words = zeros(2);
  hipStream_t stream = new_stream();
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  (void)hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal);
  for (int i = 0; i < 2; ++i) {
    const int value = i;
    (void)hipMemcpyAsync(words + i, &value, sizeof value, hipMemcpyHostToDevice, stream);
  }
  (void)hipStreamEndCapture(stream, &graph);
  (void)hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  (void)hipGraphLaunch(executable, stream);
  finish_all();
}

void download_by_graph(bool waits) {
  int* word = zeros();
  hipStream_t stream = new_stream();
  std::vector<int> result(1);
  (void)hipGraphLaunch(capture(stream,
                               [&] {
                                 (void)hipMemcpyAsync(result.data(), word, sizeof(int),
                                                      hipMemcpyDeviceToHost, stream);
                               }),
                       stream);
  if (waits) (void)hipStreamSynchronize(stream);
}
CASE(graph_ends_before_its_destination, "clean") { download_by_graph(true); }
CASE(destination_ends_before_its_graph, "use-after-free") { download_by_graph(false); }

CASE(staged_upload_may_lose_its_source, "clean") {
  const std::vector<int> values(64, 7);
  (void)hipMemcpyAsync(zeros(64), values.data(), 64 * sizeof(int), hipMemcpyHostToDevice, nullptr);
}

void use_registered(bool waits) {
  auto* values = new int[64]();
  (void)hipHostRegister(values, 64 * sizeof(int), 0);
  launch(0, 1, 64, [=] __device__ { values[threadIdx.x] = 1; });
  if (waits) finish_all();
  delete[] values;  // <- registered_memory_is_deleted_under_a_kernel
  finish_all();
}
CASE(registered_memory_is_deleted_after_its_kernel, "clean") { use_registered(true); }
CASE(registered_memory_is_deleted_under_a_kernel, "use-after-free") { use_registered(false); }

CASE(more_is_registered_than_there_is, "out-of-bounds") {
  std::vector<int> values(64);
  (void)hipHostRegister(values.data(), 4096, 0);  // <- more_is_registered_than_there_is
}

void move_within(size_t distance, size_t bytes) {
  char* buffer = zeros<char>(256);
  (void)hipMemcpyAsync(buffer, buffer + distance, bytes, hipMemcpyDeviceToDevice, nullptr);
}
CASE(halves_only_touch, "clean") { move_within(128, 128); }
CASE(copy_onto_itself, "clean") { move_within(0, 128); }
CASE(halves_share_a_byte, "api-misuse/overlapping-copy") { move_within(127, 128); }

void move_columns(size_t distance) {
  char* grid = zeros<char>(1024);
  (void)hipMemcpy2D(grid, 64, grid + distance, 64, 8, 8, hipMemcpyDeviceToDevice);
}
CASE(halo_columns_interleave, "clean") { move_columns(56); }
CASE(columns_reach_into_the_next_row, "api-misuse/overlapping-copy") { move_columns(60); }
CASE(rows_scroll_up, "api-misuse/overlapping-copy") { move_columns(64); }

// Work that misses a capture.

void capture_sum(hipStream_t stream, int* total, const std::function<void()>& beside) {
  hipGraphExec_t graph = capture(stream, [&] {
    beside();
    launch(0, 1, 1, [=] __device__ { total[0] += total[1]; }, stream);
  });
  finish_all();
  (void)hipGraphLaunch(graph, stream);
}

CASE(memset_misses_the_capture, "api-misuse/escaped-capture") {
  int* total = zeros(3);
  capture_sum(new_stream(), total, [=] {
    (void)hipMemsetAsync(total, 0, sizeof(int), nullptr);  // <- memset_misses_the_capture
  });
}

CASE(side_stream_has_not_joined, "api-misuse/escaped-capture") {
  int* total = zeros(3);
  hipStream_t side = new_stream();
  capture_sum(new_stream(), total,
              [=] { launch(0, 1, 1, [=] __device__ { total[2] = total[0]; }, side); });
}

CASE(copy_misses_the_capture, "api-misuse/escaped-capture") {
  int* total = zeros(3);
  capture_sum(new_stream(), total, [=] {
    (void)hipMemcpyAsync(total + 1, total + 2, sizeof(int), hipMemcpyDeviceToDevice, nullptr);
  });
}

CASE(other_work_only_shares_an_input, "clean") {
  int* total = zeros(3);
  hipStream_t side = new_stream();
  capture_sum(new_stream(), total,
              [=] { launch(0, 1, 1, [=] __device__ { total[2] = total[1]; }, side); });
}

CASE(library_sets_itself_up_in_relaxed_mode, "clean") {
  int* total = zeros(3);
  hipStream_t side = new_stream();
  capture_sum(new_stream(), total, [=] {
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    (void)hipThreadExchangeStreamCaptureMode(&mode);
    (void)hipMemsetAsync(total + 1, 1, sizeof(int), side);
    (void)hipThreadExchangeStreamCaptureMode(&mode);
  });
}

CASE(another_thread_works_meanwhile, "clean") {
  int* total = zeros(3);
  hipStream_t side = new_stream();
  capture_sum(new_stream(), total, [=] {
    std::thread([=] { (void)hipMemsetAsync(total + 1, 1, sizeof(int), side); }).join();
  });
}
