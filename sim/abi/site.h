// What the compiler knows about each instrumented place in a program.
#pragma once

#include <string>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/abi/exit_test.h"
#include "sim/abi/orders.h"
#include "sim/abi/real_code.h"

namespace fenceline {

// One level of a call stack.
struct Frame {
  bool is_python() const { return file.ends_with(".py"); }

  std::string file;
  std::string function;
  std::string text;  // The source line. Empty in system headers.
  uint32_t line = 0;
  uint32_t column = 0;
  bool system = false;
  bool library = false;  // In Fenceline's device library, which counts as a system header.
  uint32_t indent = 0;   // The bytes that have been trimmed from the start of `text`.
};

enum class Op : uint8_t {
  kAccess,          // A plain load, store, copy or fill.
  kCall,            // A call into the runtime.
  kUnsupported,     // Something that cannot be modelled, as `text` says.
  kHipCall,         // A use of the HIP function `text`, which the runtime may lack.
  kRemark,          // No code. `text` says what Triton has changed about the line.
  kWaitForStores,   // s_waitcnt, when it covers stores to global memory.
  kOrderTransfers,  // A SHMEM-style fence or quiet, as `text` says.
  kLoad,            // This and the next three are atomic or volatile.
  kStore,
  kRmw,
  kCas,
  kFence,
  kWaveBarrier,
  kBarrier,
  kBallot,
  kGather,     // Each lane reads the value of a lane that it names.
  kScatter,    // Each lane sends its value to a lane that it names.
  kShare,      // Each lane leaves two values for all to read, and learns which lanes are active.
  kFirstLane,  // Each lane reads the value of the first active lane.
  kLoadToLds,  // With a size of 0, any other memory instruction that s_waitcnt counts with those.
  kWaitForLoads,  // At most as many of them as the lanes' value says are left in flight.
  kClock,         // Nanoseconds of virtual time, the same for all lanes.
  kJoin,          // Where lanes that went round a barrier meet the lanes that ran it.
  kBackEdge,
  kLeaveWait,  // The exit of a loop that polls and may give up.
};

constexpr bool is_atomic(Op op) { return op >= Op::kLoad && op <= Op::kCas; }
constexpr bool may_signal(Op op) { return op >= Op::kStore && op <= Op::kCas; }

// For atomics and fences.
constexpr std::string_view name(Op op) {
  if (!is_atomic(op)) return "fence";
  return std::array{"load", "store", "read-modify-write",
                    "compare-and-swap"}[raw(op) - raw(Op::kLoad)];
}

enum class Rmw : uint8_t {
  kExchange,
  kAdd,
  kSub,
  kAnd,
  kNand,
  kOr,
  kXor,
  kMax,
  kMin,
  kUnsignedMax,
  kUnsignedMin,
  kIncrementWrap,
  kDecrementWrap,
  kFloatAdd,
  kFloatSub,
  kFloatMax,
  kFloatMin,
};

// The element of a floating-point read-modify-write, which may be a packed pair.
enum class FloatType : uint8_t { kHalf, kBfloat, kFloat, kDouble };

// What a barrier computes from its threads' operands.
enum class Reduction : uint8_t { kNone, kAdd, kAnd, kOr };

// What a program does with the value of an atomic or volatile read.
enum class ReadRole : uint8_t {
  kPoll,     // A loop repeats the read until the value suits it.
  kControl,  // The value is only compared.
  kData,     // It goes on into memory, an address or a call.
};

// How a volatile read leads to a store to the same address.
enum class Update : uint8_t {
  kNone,
  kSettles,  // To store the same value twice loses nothing, as for a maximum.
  kCounts,
};

// Of a load to LDS, where the compiler may wait for it by itself. Of a wait, that it is such a one.
enum class CompilerWait : uint8_t {
  kNone,       // The load is in assembly.
  kAtRelease,  // Triton tells the compiler that no access depends on it.
  kAtAccess,   // Also before its wavefront's own accesses.
};

struct Site {
  // A volatile access or one with cache bits, unless a repair has made an atomic of it.
  bool is_weak() const { return (is_volatile || cache_bits) && order == Order::kRelaxed; }

  bool adds() const {
    return op == Op::kRmw && (rmw == Rmw::kAdd || rmw == Rmw::kSub || rmw == Rmw::kIncrementWrap ||
                              rmw == Rmw::kDecrementWrap);
  }
  // Whether what a read finds can make any difference to its thread.
  bool observes() const { return !tallies && !(op == Op::kRmw && result_ignored); }

  Op op = Op::kAccess;

  // Atomics and fences.
  Order order = Order::kRelaxed;
  Order failure_order = Order::kRelaxed;
  Scope scope = Scope::kSystem;
  Rmw rmw = Rmw::kExchange;
  FloatType float_type = FloatType::kFloat;
  uint8_t size = 0;
  bool is_volatile = false;
  bool cache_bits = false;  // A load or store instruction whose cache bits give it its scope.

  ReadRole role = ReadRole::kPoll;
  Update update = Update::kNone;

  // Barriers. A fenced one is __syncthreads: release, barrier, acquire, at workgroup scope.
  bool fenced = false;
  Reduction reduction = Reduction::kNone;

  bool nontemporal = false;
  bool redundant = false;    // A generated store, which several threads may make with one value.
  bool polls = false;        // The back edge, or a plain access, of a loop that ends on a read.
  bool ends_poll = false;    // A plain read that a loop repeats until its value suits it.
  bool is_voted_on = false;  // The same, if the loop has a vote of its lanes; and that vote.
  bool awaits = false;  // The back edge of a loop that polls an atomic or a query, and may give up.
  bool counted = false;         // The same, if it also counts its iterations towards a limit.
  bool signal_follows = false;  // A back edge after whose loop an atomic write may run.
  bool result_ignored = false;  // A call or read-modify-write whose result is dropped.
  bool in_transfer = false;     // A plain access that carries out a SHMEM-style put or get.

  CompilerWait compiler_wait = CompilerWait::kNone;

  bool tallies = false;         // A read whose value is only added to and written back.
  bool is_relative = false;     // A read of a count, such as a ticket, whose size steers nothing.
  bool is_tested = false;       // An atomic read whose value is the left side of a loop's `test`.
  bool steers_barrier = false;  // A read whose value decides whether, or how often, a barrier runs.
  ExitTest test;                // Of a back edge.

  // Of a kernel's access, when it is built for gfx942.
  RealCode reading;
  RealCode writing;

  // The kernel's __shared__ variable that the address is derived from, or -1 if not known.
  int32_t shared_variable = -1;

  // Lanes advance in the order of `position`. A join or back edge closes the stretch of
  // positions that begins at `region_begin`. A plain access has that of the next other site.
  uint32_t position = 0;
  uint32_t region_begin = 0;

  // The name of a construct or a variable, or empty.
  std::string text;

  std::vector<uint32_t> stack;  // Indices of frames, innermost first.
};

}  // namespace fenceline
