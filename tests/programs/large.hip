// Launches that are large enough to be screened. Each fault is in one of the last threads, by when
// every shortcut is in use.
#include <unistd.h>

#include "cases.h"

constexpr int kBlocks = 320;
constexpr int kCount = kBlocks * 256;
constexpr int kLate = kCount - 100;

__device__ int own() { return blockIdx.x * 256 + threadIdx.x; }

template <class T = int>
T* on_gpu(size_t written = kCount) {
  T* memory = nullptr;
  (void)hipMalloc(&memory, kCount * sizeof(T));
  (void)hipMemset(memory, 0, written * sizeof(T));
  (void)hipDeviceSynchronize();
  return memory;
}

template <class Body>
void launch_all(Body body, hipStream_t stream = nullptr) {
  launch(0, kBlocks, 256, body, stream);
}

CASE(two_write_one_word, "race --schedules 1") {
  int* out = on_gpu();
  launch_all([=] __device__ {
    out[own() == kLate ? kLate - 1 : own()] = own();  // <- two_write_one_word
  });
}

CASE(a_byte_of_anothers_word, "race --schedules 1") {
  int* out = on_gpu();
  launch_all([=] __device__ {
    if (own() == kLate)
      reinterpret_cast<char*>(out + kLate + 1)[2] = 1;  // <- a_byte_of_anothers_word
    out[own()] = own();                                 // <- a_byte_of_anothers_word
  });
}

CASE(a_write_that_no_argument_shows, "race --schedules 1") {
  int* in = on_gpu();
  int* out = on_gpu();
  int** table = on_gpu<int*>();
  (void)hipMemcpy(table, &in, sizeof in, hipMemcpyHostToDevice);
  launch_all([=] __device__ {
    out[own()] = in[own()];               // <- a_write_that_no_argument_shows
    if (own() == kLate) (*table)[7] = 1;  // <- a_write_that_no_argument_shows
  });
}

CASE(an_update_that_no_argument_shows, "clean --schedules 3") {
  int* in = on_gpu();
  int** table = on_gpu<int*>();
  (void)hipMemcpy(table, &in, sizeof in, hipMemcpyHostToDevice);
  launch_all([=] __device__ { (*table)[own()] = in[own()] + 1; });
}

// The kernel has ended by then, though nothing orders it before what follows.
void read_in_a_stream(const int* in) {
  int* out = on_gpu();
  const auto copy = [=] __device__ {
    out[own()] = in[own()];  // <- a_fill_beside_the_readers freed_under_its_readers
  };
  launch_all(copy, new_stream());
  usleep(1000);
}

CASE(a_fill_beside_the_readers, "race/missing-stream-dependency --schedules 1") {
  int* in = on_gpu();
  read_in_a_stream(in);
  (void)hipMemsetAsync(in + kLate, 1, 4, new_stream());  // <- a_fill_beside_the_readers
}

CASE(freed_under_its_readers, "use-after-free --schedules 1") {
  int* in = nullptr;
  (void)hipMallocAsync(&in, sizeof(int) * kCount, nullptr);
  (void)hipMemsetAsync(in, 0, sizeof(int) * kCount, nullptr);
  read_in_a_stream(in);
  (void)hipFreeAsync(in, new_stream());
}

CASE(halves_in_two_streams, "clean --schedules 11") {
  int* data = on_gpu();
  for (const int half : {0, 1})
    launch_all(
        [=] __device__ {
          if (own() % 2 == half) ++data[own()];
        },
        new_stream());
}

CASE(one_word_in_two_streams, "race/missing-stream-dependency --schedules 11") {
  int* data = on_gpu();
  for (const int half : {0, 1}) {
    launch_all(
        [=] __device__ {
          if (own() % 2 == half || own() == kLate)
            data[own()] = half;  // <- one_word_in_two_streams
        },
        new_stream());
  }
}

CASE(a_read_past_the_end, "out-of-bounds/past-end --schedules 1") {
  int* in = on_gpu();
  int* out = on_gpu();
  launch_all([=] __device__ { out[own()] = in[own() + 1]; });  // <- a_read_past_the_end
}

CASE(a_loop_past_the_end, "out-of-bounds/past-end --schedules 1") {
  int* in = on_gpu();
  int* out = on_gpu();
  launch_all([=] __device__ {
    const int* first = in + min(own(), kCount - 7);
    int sum = 0;
    for (long i = 0; i < 8; ++i) sum += first[i];  // <- a_loop_past_the_end
    out[own()] = sum;
  });
}

CASE(a_write_past_the_end, "out-of-bounds/past-end --schedules 1") {
  int* out = on_gpu();
  launch_all([=] __device__ { out[own() + 1] = 1; });  // <- a_write_past_the_end
}

CASE(one_word_is_unwritten, "uninitialized --schedules 1") {
  int* in = on_gpu(kCount - 1);
  int* out = on_gpu();
  launch_all([=] __device__ { out[own()] = in[own()] + 1; });  // <- one_word_is_unwritten
}

CASE(lds_without_its_barrier, "race/missing-barrier --schedules 1") {
  int* out = on_gpu();
  launch_all([=] __device__ {
    __shared__ int tile[256];
    tile[threadIdx.x] = 1;
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < 16; ++i) sum += tile[i];  // <- lds_without_its_barrier
    if (blockIdx.x != kBlocks - 1) __syncthreads();
    tile[threadIdx.x] = sum;  // <- lds_without_its_barrier
    out[own()] = sum;
  });
}

CASE(a_neighbour_in_lds, "race --schedules 1") {
  int* out = on_gpu();
  launch_all([=] __device__ {
    __shared__ int tile[256];
    tile[threadIdx.x] = 1;
    __syncthreads();
    tile[threadIdx.x] = 2;                                      // <- a_neighbour_in_lds
    out[own()] = tile[threadIdx.x - (own() == kLate ? 1 : 0)];  // <- a_neighbour_in_lds
  });
}

CASE(a_count_is_read_too_soon, "race --schedules 1") {
  int* counts = on_gpu();
  int* out = on_gpu();
  launch_all([=] __device__ {
    atomicAdd(counts + threadIdx.x, 1);    // <- a_count_is_read_too_soon
    if (own() == kLate) *out = counts[3];  // <- a_count_is_read_too_soon
  });
}

CASE(tickets_are_all_different, "clean --schedules 3") {
  int* counter = on_gpu();
  int* out = on_gpu(0);
  launch_all([=] __device__ { out[atomicAdd(counter, 1)] = 1; });
  std::vector<int> host(kCount);
  (void)hipMemcpy(host.data(), out, sizeof(int) * kCount, hipMemcpyDeviceToHost);
  assert(host == std::vector<int>(kCount, 1));
}

CASE(a_barrier_orders_global_memory, "clean --schedules 3") {
  int* data = on_gpu();
  launch_all([=] __device__ {
    data[own()] = own();
    __syncthreads();
    assert(data[own() ^ 255] == (own() ^ 255));
  });
}

CASE(unwritten_bytes_are_copied_to_lds, "uninitialized --schedules 1") {
  struct Pair {
    int first;
    int second;
  };
  Pair* in = on_gpu<Pair>(kLate);
  int* out = on_gpu();
  launch_all([=] __device__ {
    __shared__ Pair tile[256];
    tile[threadIdx.x] = {};
    __syncthreads();
    tile[threadIdx.x] = in[min(own(), kLate)];
    if (own() <= kLate) out[own()] = tile[threadIdx.x].first + 1;
  });
}

// More launches than the screen lists, and only one thread of the last waits for them.
CASE(one_thread_has_waited, "race --schedules 1") {
  int* data = on_gpu();
  int* flag = on_gpu();
  hipStream_t first = new_stream();
  for (int i = 0; i < 16; ++i) {
    launch_all(
        [=] __device__ {
          if (own() == kLate + i) data[own()] = 1;
        },
        first);
  }
  launch(0, 1, 1, [=] __device__ { post(flag); }, first);
  usleep(1000);
  launch_all(
      [=] __device__ {
        if (own() == 0) await(flag);
        if (own() == 0 || own() == kLate) data[own()] = 2;
      },
      new_stream());
}

CASE(finished_wavefronts_are_no_hang, "clean --schedules 1 --max-iterations 100000") {
  int* out = on_gpu();
  launch_all([=] __device__ {
    for (int i = 0; i < 300; ++i) out[own()] += i;
  });
}

CASE(a_crowd_at_a_grid_barrier, "clean --schedules 11") {
  int* arrivals = on_gpu();
  launch(0, 80, 64, [=] __device__ {
    for (int round = 1; round <= 3 && threadIdx.x == 0; ++round) {
      __hip_atomic_fetch_add(arrivals, 1, kRelease, kAgent);
      await<kAcquire, kAgent>(arrivals, round * 80);
    }
  });
}

CASE(more_is_freed_than_has_addresses, "use-after-free --schedules 1") {
  for (int i = 0; i < 400; ++i) {
    char* large = nullptr;
    assert(hipMalloc(&large, size_t{64} << 30) == hipSuccess);
    (void)hipFree(large);
  }
  char* stale = nullptr;
  char* next = nullptr;
  (void)hipMalloc(&stale, size_t{65} << 30);
  (void)hipFree(stale);
  (void)hipMalloc(&next, size_t{65} << 30);
  launch(0, 1, 1, [=] __device__ { *stale = 1; });  // <- more_is_freed_than_has_addresses
}

// Data that crosses a barrier in global memory is not screened, and its accesses are coalesced.
template <class Then>
void exchange_and(Then then) {
  int* data = on_gpu();
  launch_all([=] __device__ {
    data[own()] = own();
    __syncthreads();
    then(data, data[own() ^ 64]);  // <- a_write_among_coalesced_reads a_trap_after_a_coalesced_race
  });
}

CASE(a_write_among_coalesced_reads, "race/missing-barrier --schedules 1") {
  exchange_and([] __device__(int* data, int seen) {
    if (own() == kLate) data[own()] = seen;  // <- a_write_among_coalesced_reads
  });
}

CASE(a_trap_after_a_coalesced_race, "race --schedules 1") {
  exchange_and([] __device__(int* data, int seen) {
    if (own() == kLate) data[own()] = seen;  // <- a_trap_after_a_coalesced_race
    if (own() == kLate + 64) __builtin_trap();
  });
}

CASE(first_writes_leave_a_gap, "uninitialized --schedules 1") {
  int* data = on_gpu(0);
  int* out = on_gpu();
  launch_all([=] __device__ {
    if (own() != kLate) data[own()] = 1;
  });
  launch_all([=] __device__ { out[own()] = 100 / data[own()]; });  // <- first_writes_leave_a_gap
}

CASE(first_writes_cover_only_their_bytes, "uninitialized --schedules 1") {
  int* data = on_gpu(0);
  int* out = on_gpu();
  launch_all([=] __device__ { *reinterpret_cast<short*>(data + own()) = 1; });
  launch_all([=] __device__ {
    out[own()] = own() == kLate ? 100 / data[own()] : 0;  // <- first_writes_cover_only_their_bytes
  });
}

CASE(an_update_of_an_unwritten_word, "uninitialized --schedules 1") {
  int* data = on_gpu(kCount - 1);
  launch_all([=] __device__ {
    data[own()] = 100 / (data[own()] + 1);  // <- an_update_of_an_unwritten_word
  });
}

CASE(a_range_over_lds_that_is_rewritten, "race/missing-barrier --schedules 1") {
  int* out = on_gpu();
  launch_all([=] __device__ {
    __shared__ int tile[256];
    tile[threadIdx.x] = 1;
    __syncthreads();
    int sum = 0;
    for (const int one : tile) sum += one;  // <- a_range_over_lds_that_is_rewritten
    if (own() == kLate) tile[255] = sum;    // <- a_range_over_lds_that_is_rewritten
    out[own()] = sum;
  });
}
