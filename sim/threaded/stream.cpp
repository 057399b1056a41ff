#include "sim/threaded/stream.h"

#include <thread>

#include "sim/threaded/workgroup.h"

namespace fenceline::threaded {

Stream::Stream(Gpu& gpu) : gpu(gpu) {
  gpu.streams.push_back(this);
  monitor_.participants.insert(this);
  std::thread([this] { serve(); }).detach();
}

void Stream::enqueue(Command command) {
  command.completion->activity = command.activity || !last ? command.activity : last->activity;
  last = command.completion;
  commands_.push_back(std::move(command));
  monitor_.work_changed.notify_all();
}

void Stream::renew() {
  gpu.destroyed.join(std::exchange(known_, {}));
  last.reset();
  timeline = monitor_.registry.add_timeline();
}

void Stream::wait(Lock& lock, std::function<bool()> until) {
  waits_until_ = std::move(until);
  monitor_.work_changed.wait(lock, waits_until_);
  waits_until_ = nullptr;
}

void Stream::serve() {
  Lock lock(monitor_.mutex);
  while (true) {
    wait(lock, [this] {
      return !commands_.empty() && (!commands_.front().after || commands_.front().after->done);
    });
    const Command& command = commands_.front();
    known_.join(command.known);
    if (command.after) known_.join(command.after->known);
    if (command.activity) monitor_.checkers.on_activity_started(*command.activity, known_);
    if (const auto* launch = std::get_if<Launch>(&command.work))
      run(lock, *launch, *command.activity);
    if (const auto* transfer = std::get_if<Command::Transfer>(&command.work)) {
      Group copier(monitor_.registry, *command.activity, 0, 1, known_);
      (*transfer)({copier, 0}, monitor_.registry[*command.activity].site);
      known_ = complete(known_, copier.registry, copier.id);
    }
    command.completion->known = known_;
    command.completion->done = true;
    commands_.pop_front();
    monitor_.note_progress();
    monitor_.work_changed.notify_all();
  }
}

// Workgroups start in the order of their indices, each on a thread of its own, as the GPU has room.
void Stream::run(Lock& lock, const Launch& launch, ActivityId activity) {
  VectorClock retired = known_;
  GroupId last_group{};
  uint64_t resident = 0;
  for (started_ = 0; *started_ < monitor_.registry[activity].grid.volume(); ++*started_) {
    wait(lock, [this] { return gpu.free_slots > 0; });
    --gpu.free_slots;
    ++resident;
    auto workgroup = std::make_unique<Workgroup>(launch, activity, *started_, known_);
    last_group = workgroup->group.id;
    monitor_.participants.insert(workgroup.get());
    std::thread([&, workgroup = std::move(workgroup)]() mutable {
      workgroup->run();
      const Lock own(monitor_.mutex);
      retire(workgroup->group, retired);
      monitor_.participants.erase(workgroup.get());
      workgroup.reset();  // Clocks share their parts, so they end under the lock.
      ++gpu.free_slots;
      --resident;
      monitor_.note_progress();
      monitor_.work_changed.notify_all();
    }).detach();
  }
  wait(lock, [&] { return resident == 0; });
  started_.reset();
  known_ = complete(std::move(retired), monitor_.registry, last_group);
  monitor_.memory.seq_cst.tidy();
}

bool Stream::is_stalled(Stall& stall) const {
  if (!waits_until_ || waits_until_()) return false;
  std::optional<ActivityId> behind;
  for (const Command& command : commands_) {
    if (started_ && &command == &commands_.front()) {
      behind = command.activity;
      if (*started_ < monitor_.registry[*behind].grid.volume())
        stall.not_resident.push_back(
            {*behind, *started_, kWorkgroupsPerUnit, kComputeUnits, Scarce::kWavefrontSlots});
      continue;
    }
    if (!behind && command.after) behind = command.after->activity;
    if (command.activity) stall.queued.push_back({*command.activity, behind});
  }
  return true;
}

}  // namespace fenceline::threaded
