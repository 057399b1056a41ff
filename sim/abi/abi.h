// The contract between compiled programs and the runtime. The compiler takes offsets from here.
#pragma once

#include <array>
#include <cstdint>

namespace fenceline {

class Machine;

enum class SiteId : uint32_t {};  // An instrumented place in the program.
constexpr SiteId kNoSite{0};

// A wavefront of 32 lanes leaves the upper ones unused.
constexpr uint32_t kWaveSize = 64;
constexpr uint32_t kChipletsPerGpu = 8;

namespace abi {

// Changes with this file or the manifest, so that a stale executable is refused.
constexpr uint32_t kVersion = 17;

// Where allocations live, at the same addresses in every run.
constexpr uintptr_t kHeapBase = uintptr_t{0x1000} << 32;
constexpr uintptr_t kHeapSize = uintptr_t{0x4000} << 32;
// The runtime's own objects follow them.
constexpr uintptr_t kArenaBase = kHeapBase + kHeapSize;
constexpr uintptr_t kArenaSize = uintptr_t{1} << 40;

// A work-item. Before it suspends it says where it is and what it wants.
struct Lane {
  void note_lds_access() { lds_pending = lds_unsettled = 1; }

  void* frame;    // Its coroutine, which begins with the function that resumes it. Null at first.
  uint32_t site;  // 0 once it has returned.
  std::array<uint16_t, 3> local_id;
  uint8_t lane;
  uint8_t trap;           // Set to stop a debugger as the lane comes back from an atomic.
  uint8_t saturates;      // The mode bit FP16_OVFL: narrow floats overflow to their largest value.
  uint8_t lds_pending;    // It has accessed LDS since it last waited for that.
  uint8_t lds_unsettled;  // And since its last barrier of all threads.
  uint64_t address;       // Of an atomic; or the other lane of a shuffle, or a loop's budget.
  uint64_t value;         // The operand going in and the result coming out.
  uint64_t compare;       // Of a compare-and-swap, or of a loop's exit test.
};

struct Workgroup {
  std::array<uint32_t, 3> id;
  std::array<uint32_t, 3> size;
  std::array<uint32_t, 3> count;
  uint32_t lds_span;
  uint32_t compute_unit;
  uintptr_t lds_base;
  const uintptr_t* variables;  // This GPU's copies of the module's variables.
};

// What a kernel can ask about its cooperative launch.
enum class GridFact : uint8_t {
  kIsCooperative,
  kCounter,
  kWorkgroups,
  // The same three for the grids of all GPUs.
  kIsMultiGrid,
  kMultiCounter,
  kMultiWorkgroups,
  kGrids,
  kGridRank,
  kMultiThreads,
  kThreadsBefore,
};

// The elements of a matrix instruction's inputs.
enum class Element : uint8_t {
  kFloat,
  kDouble,
  kHalf,
  kBfloat,
  kInt8,
  kFp8,
  kBf8,
  kOcpFp8,
  kOcpBf8,
  kFp6,
  kBf6,
  kFp4,
  kXf32
};

// One v_mfma instruction. Its matrices are square, and it may multiply several at once.
struct alignas(8) MatrixProduct {
  Element a;
  Element b;
  uint8_t size;
  uint8_t depth;
  uint8_t blocks;
  uint8_t broadcast_bits;  // These three are the instruction's CBSZ, ABID and BLGP.
  uint8_t broadcast_block;
  uint8_t lane_pattern;
};

// What one lane brings to a v_mfma_scale instruction. The first two have A and then B.
struct ScaledOperands {
  std::array<std::array<uint8_t, 32>, 2> elements;
  std::array<uint32_t, 2>
      scales;  // An exponent, and above it whether the lane's word has any bit set.
  std::array<float, 16> sums;
};

// The descriptor's name in a code object, and in the device code that -fgpu-rdc links together.
constexpr const char* kCodeObjectSymbol = "fenceline_code_object";
constexpr const char* kLinkedCodeSymbol = "fenceline_linked_code";

// The iterations that a loop has left, if it does not count them.
constexpr uint64_t kNoBudget = UINT64_MAX;

// A loop that does not poll yields after this many iterations.
constexpr int64_t kFuel = 1 << 14;

// Unused bytes before and after each __shared__ variable, where overruns are caught.
constexpr uint32_t kLdsGap = 512;

constexpr uint32_t kStagingBytes = 256;
// The most reads of a loop that one call reports.
constexpr uint32_t kMaxStridedReads = 256;

// The eight bytes in front of each instrumented host function, by which a call tells it from a
// library's.
constexpr uint64_t kInstrumented = 0x656e696c636e6566;

enum class LoopId : uint64_t {};  // A loop that reports its rounds.

// Where an unwritten value came from. 0 is nowhere: the value is written. Without the two bits
// below it is the site that declares a local variable.
using Origin = uint32_t;
constexpr Origin kComputed = 1U << 31;  // The value is no longer a copy of what was read.
constexpr Origin kListed = 1U << 30;    // The rest is an index into the run's list of origins.

// Which bits of at most 8 bytes are unwritten. Either both fields are 0, or neither is.
struct Taint {
  uint64_t bits = 0;
  Origin origin = 0;
};

// What a program may not do with an unwritten value.
enum class Use : uint8_t { kBranch, kAddress, kAtomic, kCall, kStore };

// Of the running wavefront.
struct Screening {
  uint64_t key;  // That of the Shortcuts which hold now.
  uint32_t first_lanes_claim;
};

// The running wavefront, if its lanes run together in wave code.
struct Wave {
  // One value for each lane, side by side whatever their size.
  struct Row {
    std::array<uint64_t, kWaveSize> room;
  };
  // The first three are also a suspension's operands, and its result comes back in kValues.
  enum RowName : uint8_t { kAddresses, kValues, kOthers, kResults, kRows };
  using LocalIds = std::array<std::array<uint16_t, kWaveSize>, 3>;

  std::array<Row, kRows> rows;
  const LocalIds* local_ids;
  uint64_t lanes;  // Those that have suspended.
  uint64_t live;
  uint64_t lds_pending;  // These two have a bit for each lane's flag of that name.
  uint64_t lds_unsettled;
  // The lanes that have used just as much fuel as the port shows. Others have used less.
  uint64_t in_step;
  int64_t free_back_edges;  // How many more it may skip.
  uint64_t accesses;        // Instructions, and the lanes that they have had in all.
  uint64_t lane_accesses;
  uint8_t
      operands;  // A bit for each row that a suspension fills, and for kResults if it wants one.
};

// How wave code gives an access its addresses. With any other scale, each is the base plus that
// many times a signed index of 32 bits, from the row.
constexpr int64_t kSameAddress = 0;
constexpr int64_t kWholeAddresses = -1;  // The row has them.

// What the runtime is to do for an access of wave code, besides checking it if it has a site.
enum class WaveMove : uint8_t {
  kNothing,
  kValues,  // It carries them between memory and their row.
  kCopied,  // Nothing, but the bytes that it reads are only copied, and may be unwritten.
};

// How instrumented code and the C API reach the current run. It is the one global that holds a
// run's state; the runtime's allocator and the free lists of Pooled belong to the process.
struct Port {
  Wave wave;  // First, so that its rows are as aligned as the port is.
  Lane* lane;
  const Workgroup* workgroup;
  int64_t fuel;         // Loop iterations left before the lane must suspend.
  uintptr_t host_base;  // Host accesses in this range are checked.
  uintptr_t host_span;
  uint32_t call_site;        // The host's latest call from the user's code.
  uint8_t private_change;    // A loop that may be waiting has changed a local in memory.
  uint8_t tracks;            // Functions hand over to their twins, which follow unwritten values.
  uint8_t unwritten_local;   // A lane has read a local, or a register, that has no value yet.
  uint8_t hurried;           // A wait is being made to give up.
  uint8_t watching;          // Loops report their rounds, because the run may be in a livelock.
  uint8_t skips_back_edges;  // Lanes need not suspend at those that they pass together anyway.
  uint32_t skipped_back_edges;
  Screening global;
  Screening lds;
  uint64_t shortcuts;  // Accesses that have taken one, and have not been counted yet.
  // The lanes that run after this one, as a mask over `lanes`. Kernels may go on to them.
  uint64_t later_lanes;
  Lane* lanes;
  uint64_t used_fuel;  // By those that a kernel has gone on from, and given kFuel again.
  Machine* machine;
  std::array<uint8_t, kStagingBytes> staging;  // The value of the store being reported.
};

// Which of a Shortcut's bytes are written. All are if `missing` is null.
struct WrittenMarks {
  uint64_t* missing;  // In their page. Only the runtime may bring it to 0, which ends `bits`.
  uint64_t* bits;     // One for each byte.
};

// Where one site of a kernel needs no call, for as long as the key is the port's. Those bytes are
// all written, if the site reads.
struct Shortcut {
  uint64_t key;
  uintptr_t start;
  uint64_t starts;   // How many addresses from there an access of the site's size may have.
  uint32_t* claims;  // One for each piece of that size. Reads of global memory leave none.
  uint32_t floor;    // See sim/model/claims.h.
  WrittenMarks written;
};

using KernelEntry = void (*)(const void* arguments);

// One translation unit. It stands in for the fat binary.
struct Module {
  uint32_t version;
  uint32_t first_site;  // Set when the module is registered.
  const uint8_t* manifest;
  uint64_t manifest_size;
  const KernelEntry* kernels;
  const KernelEntry* wave_kernels;     // Null for a kernel that has no wave code.
  const void* const* variable_images;  // Null for a variable that starts as zeros.
  const void* const* constants;
  const void* const* functions;
};

}  // namespace abi
}  // namespace fenceline
