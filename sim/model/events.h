// What the engine tells its observers. Pointers in an event are valid during the call only.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/abi/abi.h"
#include "sim/model/region.h"
#include "sim/model/transfers.h"

namespace fenceline {

// A thread that is somewhere, or did something there.
struct ThreadAt {
  ThreadId thread;
  SiteId site = kNoSite;
};

// The part of an access that only atomics and volatiles have.
struct AtomicDetail {
  Order order = Order::kRelaxed;
  Scope scope = Scope::kSystem;
  bool reads = false;
  StoreId read_from = kNoStore;
  StoreId wrote = kNoStore;
  uint64_t value_read = 0;
  uint64_t value_written = 0;
  uint64_t operand = 0;
  LaneMask lanes = 0;  // In a kernel, all that carry out the instruction.
  // Set in coarse-grained memory when the store read was made by another GPU or the host, and was
  // not ordered before.
  std::optional<ThreadAt> foreign_writer;
};

// An access inside a live region, reported just before memory changes. An atomic has already
// acquired and has not yet released.
struct Access {
  // Whether it is known to write, to these of its bytes, what they hold already.
  bool leaves_as_is(uint64_t first, uint64_t count) const {
    return data && std::memcmp(static_cast<const std::byte*>(data) + (first - offset),
                               std::bit_cast<const void*>(region->base + first), count) == 0;
  }

  Thread thread;
  SiteId site = kNoSite;
  bool writes = false;
  const Region* region = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  const void* data = nullptr;  // The bytes being written, where they are at hand.
  const AtomicDetail* atomic = nullptr;
  bool overtakes =
      false;  // The latest store to these bytes has cache bits, and no wait has followed it.
  bool only_claims = false;  // A write that leaves no value, as when a stream allocates the bytes.
};

// How a loop repeats a plain read, with nothing else between. All of them are inside the region.
struct Repeats {
  static constexpr uint32_t kMaxCount = abi::kMaxStridedReads;

  int64_t stride = 0;
  uint32_t count = 1;

  template <class Visit>
  void for_each(Access access, const Visit& visit) const {
    for (uint32_t i = 0; i < count; ++i, access.offset += stride) visit(access);
  }

  // From the lowest byte to the highest, with those between the reads.
  Access span_of(Access first) const {
    const int64_t last = stride * (count - 1);
    first.offset += std::min<int64_t>(last, 0);
    first.size += std::abs(last);
    return first;
  }
};

// One plain instruction of neighbouring lanes, each `stride` bytes after the one before. All are
// inside the region. Memory has changed already, and the bytes that were written are not at hand.
struct WaveAccess {
  // Of the lanes that are that many after the first.
  Access at(uint32_t later) const {
    Access access = first;
    access.thread = Thread(first.thread.group(), first.thread.index() + later);
    access.offset += stride * later;
    return access;
  }
  Access span() const { return Repeats{stride, lanes}.span_of(first); }

  Access first;
  int64_t stride = 0;
  uint32_t lanes = 1;
};

struct SettledAccess {
  const Region* region;
  uint64_t offset;
  SiteId site;
  uint8_t size;
  uint8_t lane;
  bool writes;
  bool leaves_as_is;
};

// Plain accesses of one wavefront in their order, with no event between. As for a WaveAccess,
// memory has changed already. All of one site lie in one region.
struct SettledBatch {
  Thread thread_of(const SettledAccess& one) const {
    return {first_lane.group(), first_lane.index() + one.lane};
  }
  Access access_of(const SettledAccess& one) const {
    return {thread_of(one), one.site, one.writes, one.region, one.offset, one.size};
  }

  Thread first_lane;
  std::span<const SettledAccess> accesses;
};

// A SHMEM-style put or get has been issued. The accesses that carry it out are reported too.
struct TransferIssue {
  struct Buffer {
    const Region* region = nullptr;  // Null for a local, and for bytes that stray.
    uint64_t offset = 0;
  };

  Thread thread;
  SiteId site = kNoSite;
  Transfer transfer;
  bool is_put = false;
  bool blocking = false;
  Buffer source;
  Buffer destination;
  uint64_t size = 0;
};

// An access that is not inside a live region which the thread may use.
struct StrayAccess {
  enum class Why : uint8_t {
    kOutside,
    kFreed,
    kNoPeerAccess,
    kUnmapped,
    kMisaligned,
    kReadOnly,
    kOtherProcess,
    kNotDeviceCode
  };

  ThreadId thread;
  SiteId site = kNoSite;
  bool writes = false;
  Why why = Why::kUnmapped;
  uintptr_t address = 0;
  uint64_t size = 0;
  const Region* region = nullptr;  // The nearest, if there is one.
  uint64_t object_size = 0;        // Without a region: a local array or constant, at address 0.
};

// Where a value that nothing has written came from.
struct UnwrittenSource {
  enum class Kind : uint8_t { kMemory, kLocal, kInactiveLane, kLoadInFlight };
  Kind kind = Kind::kMemory;
  ThreadAt where;  // The read, the declaration or the shuffle.
  Region region;   // These three are for memory. The size is 0 if the bytes are not known.
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct UnwrittenUse {
  ThreadAt where;
  abi::Use use = abi::Use::kBranch;
  UnwrittenSource source;
};

// Some lanes of a wavefront, and where they stand.
struct LanesAt {
  WaveId wave{};
  LaneMask lanes = 0;
  SiteId site = kNoSite;

  ThreadId first_thread() const { return {wave, first_lane(lanes)}; }
};

// What a compute unit runs out of.
enum class Scarce : uint8_t { kLds, kRegisters, kWavefrontSlots };

constexpr std::string_view name(Scarce scarce) {
  return std::array{"LDS", "registers", "wavefront slots"}[raw(scarce)];
}

// A moment at which nothing can run.
struct Stall {
  struct Word {
    uintptr_t address() const { return (region ? region->origin() : 0) + offset; }

    SiteId site = kNoSite;  // The read.
    std::optional<Region> region;
    uint64_t offset = 0;
    uint32_t size = 0;
    uint64_t value = 0;
    std::optional<ThreadAt> last_writer;
    bool keeps_changing = false;  // As a lock does that the waiting loops take in turn.
  };
  // Lanes, or a host thread, in a loop that cannot end until a word changes.
  struct Poll {
    LanesAt who;  // At the loop's back edge.
    std::vector<Word> words;
    uint64_t wanted = 0;   // What the loop's exit test compares with.
    bool is_busy = false;  // The loop is never idle, but it only repeats itself.
  };
  // A host thread in a blocking call.
  struct Blocked {
    ThreadAt who;
    std::string call;
    std::optional<ThreadId> holder;  // Of the lock or thread that it waits for.
    std::optional<ActivityId> awaited;
    std::string note;  // Of the library that it waits in.
  };
  // A launch with workgroups for which the GPU has no room.
  struct NotResident {
    ActivityId launch{};
    uint64_t started = 0;
    uint32_t per_compute_unit = 0;
    uint32_t compute_units = 0;
    Scarce limited_by = Scarce::kLds;
  };
  // Work that its stream has not reached.
  struct Queued {
    ActivityId activity{};
    std::optional<ActivityId> behind;
    uintptr_t destination = 0;  // Of a copy or fill.
    uint64_t size = 0;
  };

  std::vector<Poll> polls;
  std::vector<LanesAt> at_barriers;
  std::vector<Blocked> hosts;  // And streams that wait in a collective.
  std::vector<NotResident> not_resident;
  std::vector<Queued> queued;
};

enum class ProbeStep : uint8_t {
  kMoreRoom,   // For the workgroups that are not resident.
  kOutOfRoom,  // A probe gives no more, and some are still left.
  kSetAside,   // Streams take their stuck launches for finished. Those can still go on.
  kRelease,
};

}  // namespace fenceline
