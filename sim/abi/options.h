// The machine to simulate and the limits of one run.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/abi/override.h"

namespace fenceline {

// The waits with a bound that a run has begun at one site, by their numbers in the run.
struct BoundedWaits {
  SiteId site = kNoSite;
  uint32_t device = 0;  // Of the first.
  uint64_t first = 0;
  uint64_t last = 0;
};

struct GiveUp {
  uint64_t wait = 0;  // The number of the wait that is made to give up, or 0 for none.
  // The others run just after it has, so that values come out right by luck. Otherwise they stay
  // late.
  bool peers_catch_up = false;
};

// What a run tries once it has deadlocked, to find out what would have ended its waits.
enum class Probe : uint8_t {
  kNone,
  kHeldWork,  // Starts the workgroups that have no room, and the work that is queued.
  kHostsToo,  // The same, and blocked host threads go on, with whatever effects outside the run.
  kRelease,   // Gives each loop the value that it waits for.
};

// The checkers need all accesses to one page of a run's settled races, from its first up to
// another. Both are numbers in the order of the run.
struct Pin {
  uint64_t first = 0;
  uint64_t last = 0;
};

// What the screen could not show to be free of races.
struct ScreenDoubt {
  enum class Kind : uint8_t {
    kClaims,
    kRacingClaims,    // Nothing can have ordered the two.
    kUnclaimedReads,  // They have met a write.
    kRace,            // Observers have found one, and now need accesses one by one.
    kWaveCode,        // A kernel has done what only lanes that run one by one can.
    kSettledRace,     // Observers have passed over accesses that they turn out to need.
    kGeneral,
  };

  SiteId memory = kNoSite;  // Where it was allocated, or else its kernel's first site.
  Kind kind = Kind::kClaims;
  std::vector<Pin> pins;  // For kSettledRace, if they will do.
};

// They change how fast a run is, and nothing else but how often a race is counted.
struct ScreenOptions {
  // For the run that repeats one which has ended with the doubt.
  void avoid(const ScreenDoubt& doubt) {
    constexpr size_t kMostDoubts = 4;
    using enum ScreenDoubt::Kind;
    if (doubt.kind == kRace) {
      expects_races = true;
      return;
    }
    if (doubt.kind == kSettledRace) {
      pins = doubt.pins;
      settles_races = !pins.empty();
      return;
    }
    if (doubt.kind == kWaveCode) {
      uses_wave_code &= std::exchange(in_lane_code, doubt.memory) == kNoSite;
      return;
    }
    expects_races |= doubt.kind == kRacingClaims;
    const bool is_new = std::ranges::count(claimed, doubt.memory) == 0;
    (doubt.kind == kUnclaimedReads && is_new ? claimed : skipped).push_back(doubt.memory);
    is_on &= doubt.kind != kGeneral && claimed.size() + skipped.size() <= kMostDoubts;
  }

  bool is_on = true;
  bool expects_races = false;  // Nothing is coalesced then, and whoever judges races is watching.
  uint64_t least_work = 1 << 16;  // A run that has done less is not worth the risk of repeating it.
  bool settles_races = true;
  std::vector<Pin> pins;  // They hold for one schedule only.
  bool uses_wave_code = true;
  uint32_t fewest_lanes = 8;      // With fewer active on average, they are quicker one by one.
  SiteId in_lane_code = kNoSite;  // The first site of one kernel that does not.
  std::vector<SiteId> claimed;
  std::vector<SiteId> skipped;
};

// One instruction that is to read what the bytes held before a site last wrote them.
struct StaleRead {
  SiteId write = kNoSite;
  SiteId read = kNoSite;
  uint32_t wave = 0;  // These two are a WaveId and its group's time.
  uint32_t time = 0;
};

// Whose verdict on a race counts.
enum class Judge : uint8_t { kFormal, kGfx942 };
constexpr std::array<std::string_view, 2> kJudgeNames{"formal", "gfx942"};

struct MachineOptions {
  static constexpr uint32_t kMaxGpus = 64;
  static constexpr uint32_t kMaxRanks = 256;
  static constexpr uint32_t kMaxComputeUnits = 1024;
  static constexpr uint32_t kMaxHardwareQueues = 64;

  uint32_t gpus = 8;
  uint32_t compute_units = 0;             // 0 means as many as the program's GPU has.
  uint64_t max_iterations = 200'000'000;  // Of loops that have not ended.
  uint32_t max_seconds = 60;              // Of processor time. 0 means no limit.
  uint32_t hardware_queues = 4;           // On each GPU, for each priority.
  std::vector<Override> overrides;
  // For these three, 0 means no limit.
  uint64_t max_threads = 1'000'000'000;  // Over all launches.
  uint32_t max_memory = 0;               // In MiB.
  uint32_t max_output = 256;             // In MiB.
  // Otherwise the run ends as soon as it reads anything unwritten, to be repeated with this set.
  bool tracks_unwritten = false;
  // These two come from the schedule.
  uint64_t garbage_seed = 0;
  GiveUp give_up;
  Probe probe = Probe::kNone;
  uint32_t ranks = 0;  // Processes that are started as a launcher would. 0 means a plain start.
  ScreenOptions screen;
  Judge judge = Judge::kFormal;
  std::optional<StaleRead> stale;
};

}  // namespace fenceline
