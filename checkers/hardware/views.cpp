#include "checkers/hardware/views.h"

namespace fenceline {
namespace {

// A word's history is much shorter, but a store stays in it while later ones go in before it.
constexpr size_t kMostMessages = 64;

uintptr_t word_at(const Access& access) { return (access.region->origin() + access.offset) / 8; }

}  // namespace

Progress Views::progress_at(const TimeMap& known) const {
  Progress progress = Progress::all_of(known);
  for (const auto& [timeline, gains] : gains_) {
    const auto unknown = std::ranges::partition_point(
        gains, [&](const Gains& one) { return registry_.unknown(one.until, known) == 0; });
    if (unknown != gains.begin()) progress.join(std::prev(unknown)->progress);
  }
  if (gains_.empty()) return progress;
  for (TimeMap Progress::* clock : Progress::kClocks)
    progress.*clock = without_finished_groups(progress.*clock, progress.*clock);
  return progress;
}

void Views::add_gains(TimelineId timeline, const Stamp& until, Progress progress) {
  std::vector<Gains>& gains = gains_[timeline];
  if (!gains.empty()) {
    Progress all = gains.back().progress;
    all.join(progress);
    if (all == gains.back().progress) return;
    progress = all;
  }
  for (TimeMap Progress::* clock : Progress::kClocks)
    progress.*clock = without_finished_groups(progress.*clock, progress.*clock);
  gains.push_back({until, progress});
}

// A kernel starts by invalidating its caches.
void Views::start(ActivityId activity, const TimeMap& known) {
  std::shared_ptr<const View>& first = running_[activity].first;
  Progress progress = progress_at(known);
  if (first) progress.join(first->now);
  first = View::starting_with(progress);
}

void Views::end(ActivityId activity) {
  const auto ended = running_.extract(activity);
  latest_ = {};
  if (!ended || ended.mapped().gains == Progress{}) return;
  const Stamp until{1, wave_of(ended.mapped().groups.begin()->first, 0), kEndOfLaunch};
  add_gains(registry_[activity].timeline, until, ended.mapped().gains);
}

std::vector<Views::Wave>& Views::waves_of(const Group& group) {
  Running& running = running_[registry_[group.id].activity];
  std::vector<Wave>& waves = running.groups[group.id];
  if (waves.empty())
    waves.resize(group.waves(), {running.first ? running.first : View::starting_with({})});
  return waves;
}

Views::Wave& Views::state_of(const Group& group, WaveId id) {
  if (!latest_.second || latest_.first != id) latest_ = {id, &waves_of(group)[index_in_group(id)]};
  return *latest_.second;
}

// Outside kernels a view follows its clock, which changes with no event.
std::shared_ptr<const View> Views::view_of(Thread thread) {
  const Wave& wave = state_of(thread.group(), thread.id().wave);
  if (is_kernel(thread.group())) return wave.view;
  Progress progress = progress_at(thread.clock().before);
  progress.join(wave.view->now);
  return View::starting_with(progress);
}

bool Views::has_been_read(uintptr_t address, const Stamp& write, const Issued& later) const {
  const auto word = readings_.find(address);
  if (word == readings_.end()) return false;
  const auto has_got = [&](const Reading& one) {
    return registry_.knows_wave(write.wave, write.time, one.writes);
  };
  const auto own = word->second.find(later.stamp.wave);
  return (own != word->second.end() && has_got(own->second)) ||
         std::ranges::any_of(word->second, [&](const auto& one) {
           return registry_.knows_wave(one.first, one.second.at, later.view->now.issued) &&
                  has_got(one.second);
         });
}

void Views::change(Wave& wave, const std::function<void(View&)>& edit) {
  View view = *wave.view;
  edit(view);
  if (view.now != wave.view->now || view.fresh != wave.view->fresh)
    wave.view = std::make_shared<View>(std::move(view));
}

TimeMap Views::with_wave(const TimeMap& clock, WaveId wave, Time time) const {
  return clock.with(clock_key::wave(registry_[group_of(wave)].timeline, wave), time);
}

// Lanes that skip the instruction have gone on to what follows it, as they cannot on hardware.
// Those that take part in it made their accesses at later places in an earlier iteration.
void Views::reach(Wave& wave, const Group& group, const LanesAt& lanes, bool reads) {
  std::erase_if(wave.open, [&](const Open& one) {
    return sites_[one.issued->site].position <= sites_[lanes.site].position ||
           (one.lanes & ~lanes.lanes) == 0;
  });
  for (const Open& one : wave.open) {
    one.issued->at = group.now + 1;
    one.issued->has_passed_wait |= reads;
  }
}

void Views::complete(Wave& wave, WaveId id, Time time) {
  change(wave, [&](View& view) {
    view.now.join(std::exchange(wave.pending, {}));
    view.now.join(std::exchange(wave.awaited, {}));
    view.now.done = with_wave(view.now.done, id, time);
  });
}

// buffer_wbl2 and a wait. It covers what the workgroup has issued through the same L1.
void Views::release(Wave& wave, const Group& group, WaveId id, Scope scope) {
  if (scope >= Scope::kAgent) complete(wave, id, group.now);
  change(wave, [&](View& view) {
    if (scope >= Scope::kWorkgroup) view.now.in_lds = with_wave(view.now.in_lds, id, group.now);
    if (scope < Scope::kAgent) return;
    view.now.flushed = with_wave(view.now.flushed, id, group.now);
    const uint64_t first = clock_key::barrier(group.timeline, group.id);
    view.now.issued.for_each(first, first + clock_key::kLastSlot, [&](uint64_t key, Time time) {
      view.now.flushed = view.now.flushed.with(key, time);
    });
  });
}

// A wait and buffer_inv.
void Views::acquire(Wave& wave, WaveId id, Time time, Scope scope) {
  if (scope < Scope::kAgent) return;
  complete(wave, id, time);
  change(wave, [](View& view) { view.fresh = view.now; });
}

const Views::Message* Views::message_read_by(const Access& access) const {
  const auto word = access.atomic->reads ? messages_.find(word_at(access)) : messages_.end();
  if (word == messages_.end()) return nullptr;
  const auto found = std::ranges::find_if(word->second, [&](const Message& one) {
    return std::ranges::count(one.stores, access.atomic->read_from) != 0;
  });
  return found == word->second.end() ? nullptr : &*found;
}

void Views::note_reading(const Access& read, const TimeMap& writes) {
  const Stamp own = read.thread.stamp();
  for (uint64_t i = 0; i < read.size; i += 4)
    readings_[read.region->origin() + read.offset + i][own.wave] = {own.time, writes};
}

void Views::read_flag(Wave& wave, const Access& access, const Message& message) {
  const Site& site = sites_[access.site];
  const Group& group = access.thread.group();
  const Activity& activity = registry_.activity_of(group.id);
  if (activity.kind == ActivityKind::kHostThread) {
    add_gains(group.timeline, access.thread.stamp(), message.progress);
  } else {
    running_[registry_[group.id].activity].gains.join(message.progress);
  }
  const bool is_used = !site.result_ignored;
  if (is_used && activity.kernel) note_reading(access, message.writes);
  const bool has_returned =
      !activity.kernel || site.is_volatile ||
      (is_used && (site.reading.is_awaited_at_once || site.role == ReadRole::kPoll ||
                   site.reading.form == RealCode::Form::kNotFound)) ||
      (acquires(access.atomic->order) && access.atomic->scope >= Scope::kAgent);
  if (!has_returned)
    return (site.reading.is_awaited ? wave.awaited : wave.pending).join(message.progress);
  change(wave, [&](View& view) {
    view.now.join(message.progress);
    if (message.group == group.id) view.fresh.join(message.fresh);
  });
}

std::shared_ptr<const Issued> Views::begin_atomic(Wave& wave, const Access& access) {
  const Group& group = access.thread.group();
  const Stamp stamp = access.thread.stamp();
  const uint8_t lane = access.thread.id().lane;
  const bool is_new = !wave.atomic || wave.atomic->site != access.site || lane <= wave.lane;
  const Time began = is_new ? stamp.time : wave.atomic->at;
  wave.lane = lane;
  if (is_new && is_kernel(group)) {
    const Site& site = sites_[access.site];
    reach(wave, group, {stamp.wave, access.atomic->lanes, access.site}, access.atomic->reads);
    if (site.op != Op::kLoad && access.region->kind != RegionKind::kShared)
      change(wave, [&](View& view) { view.now.join(std::exchange(wave.awaited, {})); });
    if (site.op != Op::kLoad && releases(site.order))
      release(wave, group, stamp.wave, access.atomic->scope);
  }
  // A volatile read of data does not vouch for the write that it happens to get.
  const bool is_data = sites_[access.site].is_weak() && sites_[access.site].role == ReadRole::kData;
  if (const Message* message = is_data ? nullptr : message_read_by(access))
    read_flag(wave, access, *message);
  const std::shared_ptr<const View> view = view_of(access.thread);
  if (is_new || wave.atomic->stamp.time != stamp.time || wave.atomic->view != view)
    wave.atomic = std::make_shared<Issued>(Issued{stamp, access.site, began, false, view});
  return wave.atomic;
}

std::shared_ptr<const Issued> Views::begin(const Access& access) {
  const Stamp stamp = access.thread.stamp();
  Wave& wave = state_of(access.thread.group(), stamp.wave);
  if (access.atomic) return begin_atomic(wave, access);
  wave.atomic.reset();
  if (!is_kernel(access.thread.group()))
    return std::make_shared<Issued>(
        Issued{stamp, access.site, stamp.time, false, view_of(access.thread)});
  const auto same = std::ranges::find_if(wave.open, [&](const Open& open) {
    const Issued& one = *open.issued;
    return one.site == access.site && one.stamp.time == stamp.time && one.view == wave.view;
  });
  Open& open = same != wave.open.end() ? *same
                                       : wave.open.emplace_back(std::make_shared<Issued>(Issued{
                                             stamp, access.site, stamp.time, false, wave.view}));
  open.lanes |= stamp.lanes;
  return open.issued;
}

void Views::publish(const Wave& wave, const Access& access) {
  const Issued& own = *wave.atomic;
  std::vector<Message>& latest = messages_[word_at(access)];
  const Issued* last = latest.empty() ? nullptr : latest.back().by.get();
  if (!access.atomic->reads && last && last->stamp.wave == own.stamp.wave && last->at == own.at &&
      last->site == own.site)
    return latest.back().stores.push_back(access.atomic->wrote);
  Message message{wave.atomic,
                  {access.atomic->wrote},
                  own.view->now,
                  own.view->fresh,
                  group_of(own.stamp.wave)};
  Progress& progress = message.progress;
  const bool are_same = progress.passed == progress.issued;
  progress.issued = with_wave(progress.issued, own.stamp.wave, own.at);
  progress.passed = are_same ? progress.issued : with_wave(progress.passed, own.stamp.wave, own.at);
  // A wavefront's accesses to LDS are carried out in order.
  if (access.region->kind == RegionKind::kShared)
    progress.in_lds = with_wave(progress.in_lds, own.stamp.wave, own.at);
  if (const Message* read = message_read_by(access)) {
    progress.join(read->progress);
    message.writes = read->writes;
  }
  message.writes = with_wave(message.writes, own.stamp.wave, own.stamp.time);
  if (latest.size() == kMostMessages) latest.erase(latest.begin());
  latest.push_back(std::move(message));
}

void Views::finish(const Access& access) {
  const Group& group = access.thread.group();
  const WaveId id = access.thread.id().wave;
  Wave& wave = state_of(group, id);
  if (access.writes) publish(wave, access);
  if (!is_kernel(group) || access.region->kind == RegionKind::kShared) return;
  const Site& site = sites_[access.site];
  if (site.is_volatile) complete(wave, id, wave.atomic->at);
  if (site.op != Op::kStore && acquires(access.atomic->order))
    acquire(wave, id, wave.atomic->at, access.atomic->scope);
}

// Of the store's own stretch, nothing is sure to have been issued before it.
void Views::learn(const Access& poll, const Issued& store) {
  const Thread reader = poll.thread;
  note_reading(poll, with_wave({}, store.stamp.wave, store.stamp.time));
  Progress progress = store.view->now;
  progress.issued = with_wave(progress.issued, store.stamp.wave, store.stamp.time - 1);
  running_[registry_[reader.group().id].activity].gains.join(progress);
  change(state_of(reader.group(), reader.id().wave), [&](View& view) { view.now.join(progress); });
}

void Views::wait(const Group& group, const LanesAt& lanes) {
  Wave& wave = state_of(group, lanes.wave);
  reach(wave, group, lanes, false);
  wave.atomic.reset();
  complete(wave, lanes.wave, group.now);
}

void Views::fence(const Group& group, const LanesAt& lanes) {
  const Site& site = sites_[lanes.site];
  if (site.scope == Scope::kThread || !is_kernel(group)) return;
  Wave& wave = state_of(group, lanes.wave);
  reach(wave, group, lanes, false);
  wave.atomic.reset();
  if (releases(site.order)) release(wave, group, lanes.wave, site.scope);
  if (acquires(site.order)) acquire(wave, lanes.wave, group.now, site.scope);
}

// It waits for no access to global memory.
void Views::barrier(const Group& group, std::span<const LanesAt> arrivals) {
  std::vector<Wave>& waves = waves_of(group);
  View all = *waves.front().view;
  for (Wave& wave : waves) {
    all.now.join(wave.view->now);
    all.now.join(std::exchange(wave.awaited, {}));
    all.fresh.join(wave.view->fresh);
    wave.open.clear();
    wave.atomic.reset();
  }
  const uint64_t key = clock_key::barrier(group.timeline, group.id);
  all.now.issued = all.now.issued.with(key, group.now);
  all.now.passed = all.now.passed.with(key, group.now);
  // A wavefront ends only once its accesses to LDS have.
  if (std::ranges::all_of(
          arrivals, [&](const LanesAt& one) { return one.lanes == 0 || sites_[one.site].fenced; }))
    all.now.in_lds = all.now.in_lds.with(key, group.now);
  const auto shared = std::make_shared<View>(std::move(all));
  for (Wave& wave : waves) wave.view = shared;
}

}  // namespace fenceline
