#include "tests/property/twin_run.h"

#include <fmt/core.h>

#include "checkers/races/race_detector.h"
#include "sim/model/store_history.h"
#include "tests/property/digits.h"
#include "tests/property/reference.h"

namespace fenceline::test {
namespace {

constexpr uint32_t kStreams = 4;  // On three GPUs; the first two share one.
constexpr uint64_t kFlags = 3;
// The data straddles a line of the shadow, and ends with the region at an odd size.
constexpr uint64_t kDataStart = 1008;
constexpr uint64_t kRegionBytes = 1043;

struct TwinClock {
  void join(const TwinClock& other) {
    real.join(other.real);
    Reference::join(reference, other.reference);
  }

  VectorClock real;
  Reference::VectorClock reference;
};

struct TwinGroup {
  std::vector<Reference::ThreadIndex> threads(uint32_t wave, LaneMask lanes) const {
    std::vector<Reference::ThreadIndex> all;
    for_each_lane(lanes, [&](uint32_t lane) { all.push_back(first + wave * kWaveSize + lane); });
    return all;
  }

  std::unique_ptr<Group> real;
  Reference::ThreadIndex first = 0;
  std::vector<LaneMask> live;
};

struct TwinThread {
  Thread real;
  Reference::ThreadIndex reference = 0;
};

struct TwinStream {
  DeviceId device{};
  TimelineId timeline{};
  TwinClock known;
  std::vector<TwinGroup> running;
};

class Twins {
 public:
  // In a focused program, readers pile up on one word, and a write is made only when few of them
  // race with it, so that a record which was wrongly dropped is missed.
  Twins(TwinStatistics& statistics, bool focused) : statistics_(statistics), focused_(focused) {
    detector_.create(region_);
    host_ = make_group(registry_.add_activity({.timeline = registry_.add_timeline()}), 1, {});
    for (uint32_t i = 0; i < kStreams; ++i) {
      streams_.push_back({static_cast<DeviceId>(std::max(i, 1U)), registry_.add_timeline()});
    }
  }

  void execute(Digits digits) {
    TwinStream& stream = streams_[digits.below(focused_ ? 1 : kStreams)];
    const uint64_t kind = digits.below(focused_ ? 100 : 40);
    if (focused_ && kind == 3) return;
    if (kind == 0) return finish(stream);
    if (kind == 1) return synchronize(stream);
    if (kind == 2) return copy(stream, digits);
    if (kind == 3) return access(thread_of(host_, 0), digits);
    if (stream.running.empty()) return launch(stream, digits);

    TwinGroup& group = stream.running[digits.below(stream.running.size())];
    const auto wave = static_cast<uint32_t>(digits.below(group.live.size()));
    const LaneMask lanes =
        group.live[wave] & digits.one_of<LaneMask>({1, 1, 1, 1, 2, 2, 4, 3, 0x1f, ~LaneMask{0}});
    if (kind < 9) return meet(group, digits);
    if (lanes == 0) return;
    if (kind == 9) {
      group.live[wave] &= ~lanes;
    } else if (kind < 16) {
      run_fence(group, wave, lanes, digits);
    } else {
      // At most a few lanes, or a word would soon have more races than the detector keeps.
      const bool atomic = kind < 30 && registry_.activity_of(group.real->id).kernel->has_atomics;
      for_each_lane(lanes & 0x1f, [&](uint32_t lane) {
        const TwinThread thread = thread_of(group, wave * kWaveSize + lane);
        atomic ? run_atomic(thread, digits) : access(thread, digits);
      });
      if (atomic) ++group.real->now;
    }
  }

 private:
  static TwinThread thread_of(TwinGroup& group, uint32_t index) {
    return {{*group.real, index}, group.first + index};
  }

  static Order order_from(Digits& digits) {
    return digits.one_of({Order::kRelaxed, Order::kAcquire, Order::kRelease, Order::kAcqRel,
                          Order::kAcqRel, Order::kSeqCst});
  }

  static Scope scope_from(Digits& digits) {
    return digits.one_of({Scope::kThread, Scope::kWavefront, Scope::kWorkgroup, Scope::kWorkgroup,
                          Scope::kAgent, Scope::kAgent, Scope::kSystem, Scope::kSystem,
                          Scope::kSystem, Scope::kSystem});
  }

  TwinGroup make_group(ActivityId activity, uint32_t size, const TwinClock& start) {
    TwinGroup group{std::make_unique<Group>(registry_, activity, 0, size, start.real)};
    for (uint32_t i = 0; i < size; ++i) {
      const Reference::Position position{raw(group.real->device), static_cast<int>(group.real->id),
                                         static_cast<int>(i / kWaveSize)};
      group.first =
          reference_.add_thread(position, start.reference, registry_[activity].kernel != nullptr) -
          i;
    }
    for (uint32_t wave = 0; wave < group.real->waves(); ++wave)
      group.live.push_back(group.real->lanes_of(wave));
    return group;
  }

  // The stream learns what the host knows and, as through an event, what another stream does.
  ActivityId enqueue(TwinStream& stream, const KernelInfo* kernel, Digits& digits) {
    finish(stream);
    stream.known.join({release(thread_of(host_, 0).real), reference_.release(host_.first)});
    if (digits.below(3) == 0) stream.known.join(TwinClock(streams_[digits.below(kStreams)].known));
    return registry_.add_activity(
        {.timeline = stream.timeline, .device = stream.device, .kernel = kernel});
  }

  void launch(TwinStream& stream, Digits& digits) {
    const ActivityId activity = enqueue(stream, &kernels_[digits.below(5) == 0 ? 0 : 1], digits);
    const auto size = digits.one_of<uint32_t>({1, 1, 2, 2, 5, 66});
    for (uint64_t groups = digits.one_of({1, 1, 2, 4}); groups > 0; --groups) {
      stream.running.push_back(make_group(activity, size, stream.known));
    }
  }

  void copy(TwinStream& stream, Digits& digits) {
    const ActivityId activity = enqueue(stream, nullptr, digits);
    stream.running.push_back(make_group(activity, 1, stream.known));
    const uint64_t offset = digits.one_of<uint64_t>({0, kDataStart, 1024});
    plain(thread_of(stream.running[0], 0), offset, kRegionBytes - offset, digits.below(2) == 0);
    finish(stream);
  }

  void finish(TwinStream& stream) {
    if (stream.running.empty()) return;
    for (const TwinGroup& group : stream.running) {
      retire(*group.real, stream.known.real);
      for (uint32_t i = 0; i < group.real->size; ++i)
        Reference::join(stream.known.reference, reference_.finish(group.first + i));
    }
    stream.known.real = complete(stream.known.real, stream.running.back().real->registry,
                                 stream.running.back().real->id);
    stream.running.clear();
    seq_cst_.tidy();
  }

  void synchronize(TwinStream& stream) {
    finish(stream);
    acquire(thread_of(host_, 0).real, stream.known.real);
    reference_.acquire(host_.first, stream.known.reference);
  }

  void run_fence(TwinGroup& group, uint32_t wave, LaneMask lanes, Digits& digits) {
    const Order order = order_from(digits);
    const Scope scope = scope_from(digits);
    if (order == Order::kSeqCst) {
      seq_cst_.seq_cst_fence({*group.real, wave, lanes}, scope);
    } else {
      fence({*group.real, wave, lanes}, order, scope);
    }
    reference_.fence(group.threads(wave, lanes), order, scope);
  }

  // Mostly __syncthreads; sometimes bare in some wavefronts, or with lanes that have diverged.
  void meet(TwinGroup& group, Digits& digits) {
    const bool regular = digits.below(3) != 0;
    std::vector<BarrierArrival> arrivals;
    std::vector<Reference::ThreadIndex> all;
    for (uint32_t wave = 0; wave < group.live.size(); ++wave) {
      const LaneMask live = group.live[wave];
      arrivals.push_back({regular || digits.below(4) != 0 ? live : live & 1, live,
                          regular || digits.below(2) == 0});
      std::ranges::copy(group.threads(wave, arrivals.back().lanes), std::back_inserter(all));
    }
    barrier(*group.real, arrivals);
    const auto fence_all = [&](Order order) {
      for (uint32_t wave = 0; wave < arrivals.size(); ++wave) {
        if (arrivals[wave].fenced)
          reference_.fence(group.threads(wave, arrivals[wave].lanes), order, Scope::kWorkgroup);
      }
    };
    fence_all(Order::kRelease);
    reference_.bare_barrier(all);
    fence_all(Order::kAcquire);
  }

  // Takes its digits by value, so that the lanes of one instruction do the same.
  void access(const TwinThread& thread, Digits digits) {
    const bool writes = digits.below(3) == 0;
    if (focused_) {
      const size_t races = reference_.races_of({{thread.reference}, kDataStart, 4, true}).size();
      return plain(thread, kDataStart, 4, digits.below(4) == 0 && races == 1);
    }
    if (digits.below(8) == 0) return plain(thread, 4 * digits.below(kFlags), 4, writes);
    const auto size = digits.one_of<uint64_t>({1, 2, 3, 4, 4, 8, 16});
    const uint64_t offset = kDataStart + digits.below(kRegionBytes - kDataStart);
    plain(thread, offset, std::min(size, kRegionBytes - offset), writes);
  }

  void plain(const TwinThread& thread, uint64_t offset, uint64_t size, bool writes) {
    compare({thread.real, SiteId{1}, writes, &region_, offset, size}, thread,
            reference_.plain(thread.reference, offset, size, writes));
    if (writes)
      histories_.erase(histories_.lower_bound(offset), histories_.lower_bound(offset + size));
  }

  void run_atomic(const TwinThread& thread, Digits digits) {
    const uint64_t offset = 4 * digits.below(kFlags);
    const uint64_t kind = digits.below(3);
    const bool reads = kind != 0;
    const bool writes = kind != 1;
    const AtomicAccess access{thread.real, static_cast<SiteId>(2 + kind), order_from(digits),
                              scope_from(digits)};
    StoreHistory& history = histories_.try_emplace(offset, 0).first->second;

    const size_t oldest = history.oldest_readable(access, seq_cst_);
    for (size_t later = oldest + 1; later < history.size(); ++later) {
      if (reference_.has_seen(thread.reference, raw(history[later].id)))
        fail("a load may read a store that is hidden");
    }
    const size_t index =
        writes ? history.size() - 1 : oldest + digits.below(history.size() - oldest);
    statistics_.stale += index + 1 < history.size() ? 1 : 0;
    const auto from = reads ? std::optional(raw(history[index].id)) : std::nullopt;
    const auto id = writes ? std::optional(++stores_) : std::nullopt;

    if (reads) history.acquire(index, access);
    const AtomicDetail detail{access.order, access.scope};
    const std::vector<size_t> races =
        reference_.atomic(thread.reference, offset, access.order, access.scope, from, id);
    compare({thread.real, access.site, writes, &region_, offset, 4, nullptr, &detail}, thread,
            races);
    if (!id) return history.note_read(index, access, seq_cst_);
    const std::vector<size_t> places = history.earlier_places(access, seq_cst_);
    if (reads || places.empty() || digits.below(2) == 0)
      return history.append(0, StoreId{*id}, reads, access, seq_cst_);
    history.insert(places[digits.below(places.size())], 0, StoreId{*id}, access, seq_cst_);
  }

  void compare(const Access& access, const TwinThread& thread, const std::vector<size_t>& races) {
    reported_.clear();
    detector_.check(access);
    if (reported_.empty() != races.empty()) fail(races.empty() ? "a false race" : "a missed race");
    for (const Race& race : reported_) {
      const auto is_it = [&](size_t i) {
        return stamps_[i].first_thread() == race.earlier.where.thread &&
               stamps_[i].time == race.earlier.time;
      };
      if (std::ranges::none_of(races, is_it)) fail("a race with the wrong access");
    }
    for (size_t i = 0; i < stamps_.size(); ++i) {
      const Reference::Access& earlier = reference_.accesses()[i];
      const bool ordered = reference_.happens_before(earlier.event, thread.reference);
      if (ordered != (thread.real.unordered(stamps_[i]) == 0))
        fail(fmt::format("happens-before from access {}", i));
      const bool conflict = earlier.offset == access.offset && (earlier.writes || access.writes);
      statistics_.synchronized +=
          ordered && conflict && earlier.event.thread != thread.reference ? 1 : 0;
    }
    stamps_.push_back(thread.real.stamp());
    statistics_.racing += races.empty() ? 0 : 1;
  }

  [[noreturn]] void fail(const std::string& what) const {
    throw Disagreement(fmt::format("at access {}: {}", stamps_.size(), what));
  }

  TwinStatistics& statistics_;
  bool focused_;
  const std::array<KernelInfo, 2> kernels_{KernelInfo{.has_atomics = false},
                                           KernelInfo{.has_atomics = true}};
  const Region region_{.size = kRegionBytes};
  ThreadRegistry registry_;
  SeqCstOrder seq_cst_;
  std::vector<Race> reported_;
  RaceDetector detector_{[this](const Access&, const Race& race) { reported_.push_back(race); }};
  std::map<uint64_t, StoreHistory> histories_;
  uint64_t stores_ = 0;
  Reference reference_;
  std::vector<Stamp> stamps_;  // One for each of the reference's accesses.
  TwinGroup host_;
  std::vector<TwinStream> streams_;
};

}  // namespace

void run_twins(const std::vector<uint64_t>& program, TwinStatistics& statistics) {
  Twins twins(statistics, !program.empty() && program.front() % 3 == 0);
  for (const uint64_t instruction : program) twins.execute(Digits(instruction));
}

}  // namespace fenceline::test
