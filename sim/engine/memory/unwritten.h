// Follows values that nothing has written, from where they are read to where they are used.
#pragma once

#include <tuple>

#include "sim/engine/memory/allocation.h"
#include "sim/model/events.h"
#include "sim/model/taint_map.h"

namespace fenceline {

class Machine;

// A run begins without tracking, and then only notices that something unwritten is read. In a run
// that tracks, compiled code gives each value a taint, and this class keeps those of memory.
class Unwritten {
 public:
  Unwritten(Machine& machine, bool tracks, uint64_t seed)
      : tracks(tracks), machine_(machine), seed_(seed) {}

  // Ends a run that does not track.
  void notice() {
    if (!tracks) stop_to_track();
  }
  void notice(const Allocation& allocation, uint64_t offset, uint64_t size) {
    if (!allocation.written().all(offset, size)) notice();
  }

  // Puts garbage into those of at most 8 bytes that the allocation has never had written, and
  // returns their bits. It is the same garbage each time.
  uint64_t scramble(const Allocation& allocation, uint64_t offset, uint64_t size) const;
  uint64_t garbage(uint64_t key) const;

  // The rest is for a run that tracks. An allocation is null for bytes that are in none.

  // Just before a load, and just after a store, of at most 8 bytes.
  abi::Taint load(const ThreadAt& by, const Allocation* allocation, uintptr_t address,
                  uint64_t size);
  void store(const ThreadAt& by, Allocation* allocation, uintptr_t address, uint64_t size,
             abi::Taint taint);
  // Just before the bytes move. They may overlap.
  void copy(const ThreadAt& by, Allocation* target, uintptr_t to, const Allocation* source,
            uintptr_t from, uint64_t size);
  // The bytes get a value that is written.
  void overwrite(uintptr_t address, uint64_t size) {
    if (!tracks) return;
    TaintMap& taints = taints_at(address);
    taints.clear(address, size);
  }

  bool is_tainted(uintptr_t address, uint64_t size) {
    if (!tracks) return false;
    TaintMap& taints = taints_at(address);
    return taints.find(address, size) < address + size;
  }

  abi::Origin origin_in(const ThreadAt& by, const Allocation& allocation, uint64_t offset,
                        uint64_t size);
  // `serial` tells apart those that one site makes.
  abi::Origin origin_at(UnwrittenSource::Kind kind, const ThreadAt& where, uint32_t serial = 0);
  // That of a load in flight, or nothing for any other origin.
  std::optional<uint32_t> serial_of(abi::Origin origin) const;

  // These report a use, if the value is unwritten. One as an address ends the run.
  void use(const ThreadAt& where, abi::Use use, abi::Origin origin);
  // Structs are written to files whole, so there bytes that look like their padding do not count.
  void use_bytes(const ThreadAt& where, const Allocation* allocation, uintptr_t address,
                 uint64_t size, bool to_file);

  const bool tracks;
  bool noticed = false;

 private:
  // Of unwritten bytes.
  struct Run {
    uint64_t offset;
    uint64_t size;
    abi::Taint taint;  // Of each of them.
  };

  [[noreturn]] void stop_to_track();
  // The map that has the address, which it changes to the one under which that is listed.
  TaintMap& taints_at(uintptr_t& address);
  std::vector<Run> runs_in(const ThreadAt& by, const Allocation* source, uintptr_t from,
                           uint64_t size);
  void scramble_gap(uintptr_t address, uint64_t size) const;
  abi::Origin list(const UnwrittenSource& source);
  void check_store(const ThreadAt& by, const Allocation* allocation, abi::Origin origin);

  Machine& machine_;
  uint64_t seed_;
  TaintMap taints_;  // Of all but ordinary memory.
  std::vector<UnwrittenSource> sources_;
  std::map<std::tuple<SiteId, RegionId, const std::string*, uint64_t>, abi::Origin> origins_;
};

// The taints that one lane or host thread has outside memory and its own registers.
struct ThreadTaints {
  // Of abi::Lane's `value` and `compare`. The first is replaced by that of the result.
  std::array<abi::Taint, 2> operands;
  std::vector<abi::Taint> arguments;  // These two are of the call that is being made.
  std::vector<abi::Taint> returned;
  uint32_t issued = 0;  // These two count memory instructions in assembly.
  uint32_t completed = 0;
};

}  // namespace fenceline
