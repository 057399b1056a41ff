#include "checkers/causes/trace.h"

namespace fenceline {
namespace {

// Beyond this the trace stops growing, and a later race gets a less specific cause.
constexpr size_t kMaxEntries = 4'000'000;

Moment now(Thread thread, SiteId site) {
  return {
      {thread.id(), site}, thread.group().now, thread.group().last_barrier, thread.clock().before};
}

// In the program's text, whatever the iteration.
bool stands_between(const SiteTable& sites, const Moment& a, SiteId site, const Moment& b) {
  return sites[a.where.site].position <= sites[site].position &&
         sites[site].position < sites[b.where.site].position;
}

}  // namespace

bool Trace::full() const {
  return is_closed_ || steps.size() + views_ + landmarks.size() > kMaxEntries;
}

Trace::ThreadLog& Trace::log_of(ThreadId thread) {
  std::vector<ThreadLog>& lanes = threads_[thread.wave];
  if (lanes.size() <= thread.lane) lanes.resize(thread.lane == 0 ? 1 : kWaveSize);
  return lanes[thread.lane];
}

const Trace::ThreadLog* Trace::find_log(ThreadId thread) const {
  const auto lanes = threads_.find(thread.wave);
  return lanes == threads_.end() || lanes->second.size() <= thread.lane
             ? nullptr
             : &lanes->second[thread.lane];
}

void Trace::add_step(Step step) {
  steps_by_group[step.group()].push_back(steps.size());
  if (step.signals()) writers_[step.atomic->wrote] = steps.size();
  step.tick = tick();
  steps.push_back(std::move(step));
}

uint32_t Trace::region_index(const Region& region) {
  const auto [entry, is_new] = region_indices_.try_emplace(RegionKey(region), regions.size());
  if (is_new) regions.push_back(region);
  return entry->second;
}

Trace::PlainWrites& Trace::plain_writes_of(const Access& write) {
  const Group& group = write.thread.group();
  const auto [entry, is_new] = plain_writes.try_emplace(
      {group.timeline, RegionKey(*write.region), registry.activity_of(group.id).kind});
  if (is_new) entry->second.first = now(write.thread, write.site);
  return entry->second;
}

void Trace::note_plain_write(const Access& write) {
  const GroupId group = write.thread.group().id;
  LatestWrite& latest = latest_writes_[raw(write.site) % latest_writes_.size()];
  if (latest.site != write.site || latest.group != group || latest.region != write.region->id)
    latest = {write.site, group, write.region->id, false, &plain_writes_of(write)};
  WrittenBytes& bytes = latest.writes->bytes;
  if (uint64_t& size = latest.writes->size; size < write.region->size) {
    const WrittenBytes smaller = std::exchange(bytes, WrittenBytes(write.region->size, false));
    if (size != 0) bytes.copy(0, size, smaller, 0);
    size = write.region->size;
  }
  if (!latest.is_rewriter && bytes.any(write.offset, write.size)) {
    latest.is_rewriter = true;
    latest.writes->rewriters.insert(write.site);
  }
  if (!bytes.write_quickly(write.offset, write.size)) bytes.set(write.offset, write.size, true);
}

// What it writes to LDS can have nothing to do with a signal.
void Trace::note_passed_write(const Access& write) {
  if (write.region->kind != RegionKind::kShared) note_plain_write(write);
  stores.note(write);
}

void Trace::on_settled(const SettledBatch& batch) {
  stores.note(batch);
  Access run;  // Writes by one site, with no gap between.
  bool overlaps = false;
  const auto end_run = [&] {
    if (run.region) note_plain_write(run);
    if (std::exchange(overlaps, false)) note_plain_write(run);
  };
  for (const SettledAccess& one : batch.accesses) {
    if (!one.writes || one.region->kind == RegionKind::kShared) continue;
    const uint64_t place = one.offset - run.offset;
    if (one.site == run.site && place <= run.size) {
      overlaps |= place < run.size;
      run.size = std::max(run.size, place + one.size);
    } else {
      end_run();
      run = batch.access_of(one);
    }
  }
  end_run();
}

void Trace::on_access(const Access& access) {
  if (full()) return;
  const Group& group = access.thread.group();
  const TimeMap& known = access.thread.clock().before;
  ThreadLog& log = log_of(access.thread.id());
  if (log.views.empty() || log.views.back().known != known ||
      log.views.back().last_barrier != group.last_barrier) {
    log.views.push_back({group.now, group.last_barrier, known});
    ++views_;
  }
  if (access.atomic) {
    log.note_step(access.site);
    add_step({now(access.thread, access.site), *access.atomic,
              access.region->origin() + access.offset, region_index(*access.region),
              log.last_site == access.site});
  }
  if (access.writes) {
    const Activity& activity = registry.activity_of(group.id);
    if (!access.atomic && !access.only_claims && activity.kind != ActivityKind::kFill)
      note_plain_write(access);
    if (activity.kernel && (!access.atomic || sites[access.site].is_weak())) stores.note(access);
  }
  // A poll may read its flag's address from memory, and hand its result on through LDS.
  if (access.atomic || !sites[access.site].polls) log.last_site = access.site;
}

void Trace::on_give_up(Thread thread, SiteId wait) { give_up = now(thread, wait); }

void Trace::on_current_gpu_drained(Thread host, SiteId call, DeviceId gpu) {
  if (!full()) drains.push_back({now(host, call), gpu, registry.activities()});
}

void Trace::on_fence(const Group& group, const LanesAt& lanes) {
  if (full()) return;
  // The lanes share what they know before the fence releases it.
  Moment joint{{}, group.now, group.last_barrier};
  for_each_lane(lanes.lanes, [&](uint32_t lane) {
    const uint32_t index = index_in_group(lanes.wave) * kWaveSize + lane;
    const ThreadState* state = group.states.empty() ? nullptr : group.states[index].get();
    joint.known =
        TimeMap::join(joint.known, (state ? state->clock : group.shared).before)
            .with(clock_key::thread(group.timeline, {lanes.wave, static_cast<uint8_t>(lane)}),
                  group.now);
  });
  for_each_lane(lanes.lanes, [&](uint32_t lane) {
    joint.where = {{lanes.wave, static_cast<uint8_t>(lane)}, lanes.site};
    log_of(joint.thread()).note_step(lanes.site);
    add_step({joint});
  });
}

void Trace::on_barrier(const Group& group, std::span<const LanesAt> arrivals) {
  const auto first =
      std::ranges::find_if(arrivals, [](const LanesAt& one) { return one.lanes != 0; });
  const ActivityId activity = registry[group.id].activity;
  barriers_[activity].insert(first->site);
  if (full()) return;
  landmarks.push_back({Landmark::Kind::kBarrier,
                       tick(),
                       activity,
                       {first->first_thread(), first->site},
                       group.now});
}

void Trace::on_activity_started(ActivityId activity, const VectorClock& /*start*/) {
  if (!is_closed_) landmarks.push_back({Landmark::Kind::kStart, tick(), activity});
}

void Trace::on_activity_ended(ActivityId activity) {
  if (!is_closed_) landmarks.push_back({Landmark::Kind::kEnd, tick(), activity});
}

Moment Trace::moment(const ThreadAt& where, Time time) const {
  Moment moment{where, time};
  const ThreadLog* log = find_log(where.thread);
  if (!log) return moment;
  const auto after = std::ranges::upper_bound(log->views, time, {}, &View::since);
  if (after == log->views.begin()) return moment;
  moment.last_barrier = std::prev(after)->last_barrier;
  moment.known = std::prev(after)->known;
  return moment;
}

bool Trace::happens_before(const Moment& a, const Moment& b) const {
  if (a.thread() == b.thread()) {
    // A plain access has the time of the thread's next step.
    return a.time < b.time || (a.time == b.time && sites[a.where.site].op == Op::kAccess);
  }
  const Stamp stamp{lane_bit(a.thread().lane), a.thread().wave, a.time};
  if (a.group() == b.group() && registry.missed_barrier(stamp, b.last_barrier) == 0) return true;
  return registry.unknown(stamp, b.known) == 0;
}

std::optional<SiteId> Trace::barrier_between(const Moment& a, const Moment& b, bool fenced) const {
  const auto barriers = barriers_.find(registry[a.group()].activity);
  if (barriers == barriers_.end()) return std::nullopt;
  for (const SiteId id : barriers->second) {
    if (sites[id].fenced == fenced && stands_between(sites, a, id, b)) return id;
  }
  return std::nullopt;
}

bool Trace::has_run(ThreadId thread, SiteId atomic) const {
  const ThreadLog* log = find_log(thread);
  return log && log->has_run(atomic);
}

// Such a fence orders the two within an iteration, so they must be from different ones.
bool Trace::wave_fence_between(const Moment& a, const Moment& b) const {
  const ThreadLog* log = find_log(a.thread());
  return a.thread().wave == b.thread().wave && log &&
         std::ranges::any_of(log->steps, [&](SiteId id) {
           return !is_atomic(sites[id].op) && stands_between(sites, a, id, b) &&
                  has_run(b.thread(), id);
         });
}

bool Trace::lacks_only_barrier(const Moment& a, const Moment& b) const {
  const Site& first = sites[a.where.site];
  const uint32_t earliest = first.position + (first.op == Op::kAccess ? 0 : 1);
  return a.group() == b.group() && a.thread() != b.thread() && a.last_barrier == b.last_barrier &&
         earliest <= sites[b.where.site].position && !barrier_between(a, b, true) &&
         !wave_fence_between(a, b) && (b.is_data || !has_run(a.thread(), b.where.site)) &&
         (a.is_data || !has_run(b.thread(), a.where.site));
}

bool Trace::has_bare_barrier_between(const Moment& a, const Moment& b) const {
  return a.group() == b.group() && barrier_between(a, b, false);
}

const Step* Trace::writer_of(StoreId store) const {
  const auto found = writers_.find(store);
  return found == writers_.end() ? nullptr : &steps[found->second];
}

}  // namespace fenceline
