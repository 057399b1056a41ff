// Simulated GPUs whose streams and workgroups are free-running threads, under the same checkers.
// This is all that a program sees of them. Findings are printed as it exits, or when it hangs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace fenceline::threaded {

constexpr int kGpus = 8;
constexpr int kComputeUnits = 16;
constexpr int kWorkgroupsPerUnit = 2;
constexpr int kLdsBytes = 64 << 10;

class Stream;
struct Event;

using Extent = std::array<uint32_t, 3>;

struct Launch {
  const char* name = "";
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  uint32_t lds_bytes = 0;
  std::function<void()> kernel;
  // Runs `item` once for each thread of a workgroup, as fibers of the calling thread. The first
  // starts at once, and each other one when it is first passed to. They return in that order.
  void (*run_workgroup)(const Launch& launch, const Extent& index,
                        const std::function<void()>& item) = nullptr;
  // Switches to the next fiber, round and round.
  void (*pass_on)() = nullptr;
};

// For host threads. A null stream is the current GPU's own, which waits for no other.
int current_gpu();
void set_gpu(int gpu);
void* allocate(size_t bytes);  // Null if there is no room.
void deallocate(void* memory);
Stream* make_stream();
void retire_stream(Stream* stream);
Event* make_event();
void destroy(Event* event);
void record(Event* event, Stream* stream);
void wait_in(Stream* stream, const Event* event);
void synchronize(Stream* stream);
void synchronize(const Event* event);
void synchronize_gpu();
// It waits if either side is host memory, and otherwise returns early as on a GPU.
void copy(void* to, const void* from, size_t bytes, Stream* stream);
void fill(void* to, size_t pitch, int byte, size_t width, size_t height, Stream* stream);
void launch(Launch launch, Stream* stream);

// What the device library's host side tells of.
void carve(void* start, size_t bytes);
void uncarve(void* start);
void begin_rank();
void end_rank();
void begin_meeting();
void end_meeting();
void quiet_on_host();
void fail(const char* cause, const char* what);

// For kernels. The compiler reports plain accesses, through ThreadSanitizer's hooks.
// Orders and scopes have the model's numbers. Its own names would clash with the library's.
enum class OrderCode : uint8_t { kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst };
enum class ScopeCode : uint8_t { kWavefront = 1, kWorkgroup, kAgent, kSystem };

struct Atomic {
  enum class Kind : uint8_t { kLoad, kStore, kUpdate, kCompareAndSwap };

  Kind kind = Kind::kLoad;
  OrderCode order = OrderCode::kRelaxed;
  ScopeCode scope = ScopeCode::kSystem;
  void* address = nullptr;
  uint8_t size = 0;
  uint64_t operand = 0;
  uint64_t (*update)(uint64_t old, uint64_t operand) = nullptr;
  bool adds = false;
  uint64_t expected = 0;
  OrderCode failure_order = OrderCode::kRelaxed;
};

uint64_t atomic(const Atomic& operation);
void fence(OrderCode order);  // At system scope.
void sync_workgroup();
void sync_wavefront();
int live_lanes();
uint64_t from_first_lane(uint64_t value);
bool misses_threads();
void note_transfer(const void* source, void* destination, uint64_t bytes, bool is_put,
                   bool blocking, bool signalled);
void note_fence();
void note_quiet();
[[noreturn]] void misuse(const char* cause, const char* what, int a, int b, int c);

}  // namespace fenceline::threaded
