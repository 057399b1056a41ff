#include "sim/engine/streams/stream.h"

#include "sim/engine/gpu/launch.h"
#include "sim/engine/machine.h"
#include "sim/engine/streams/callbacks.h"
#include "sim/engine/streams/context.h"
#include "sim/engine/streams/memory_commands.h"
#include "sim/engine/streams/stream_value.h"
#include "sim/support/dcheck.h"

namespace fenceline {
namespace {

// Enough for elapsed times to be positive.
constexpr Nanoseconds kCommandTime = 5000;

}  // namespace

Stream::Stream(Machine& machine, GpuContext& context, StreamKind kind, int priority)
    : Task(machine.scheduler().new_task_id(), TaskKind::kStream, context.gpu.id,
           machine.registry().add_timeline(), GroupId{}),
      context(context),
      gpu(context.gpu),
      stream_kind(kind),
      priority(priority),
      machine_(machine),
      index_(gpu.streams.size()) {
  // The null stream takes a queue when it is first used.
  if (kind != StreamKind::kNull && kind != StreamKind::kBranch)
    queue_ = &context.take_queue(priority);
}

Stream::~Stream() = default;

void Stream::close() {
  if (queue_) --std::exchange(queue_, nullptr)->users;
}

void Stream::use_queue_of(const Stream* other) {
  queue_ =
      other && other->queue_ ? &context.share_queue(*other->queue_) : &context.take_queue(priority);
}

void Stream::restrict_to(std::vector<bool> units) {
  close();
  units_ = std::move(units);
}

uint32_t Stream::compute_units() const {
  return units_.empty() ? machine_.options().compute_units : std::ranges::count(units_, true);
}

std::optional<ActivityId> Stream::register_activity(const Work& work, SiteId site, CaptureTie tie) {
  if (std::holds_alternative<Marker>(work) || std::holds_alternative<HostCallback>(work))
    return std::nullopt;
  Activity activity{.timeline = timeline,
                    .device = device,
                    .site = site,
                    .issuer = machine_.host().timeline,
                    .stream = index_,
                    .tie = tie,
                    .rank = context.process.rank};
  if (const auto* call = std::get_if<KernelCall>(&work)) {
    activity.kind = ActivityKind::kKernel;
    activity.ordinal = gpu.launches++;
    activity.kernel = call->kernel.info;
    activity.grid = call->grid;
    activity.block = call->block;
  } else if (const auto* copy = std::get_if<Copy>(&work)) {
    activity.kind = ActivityKind::kCopy;
    activity.returns_early = copy->returns_early;
    activity.batch = copy->batch;
    const auto is_here = [&](const Rows& rows) {
      const Allocation* allocation = machine_.memory().address_space.find(rows.address);
      return allocation && allocation->device == device && !allocation->is_pinned_or_managed();
    };
    activity.uses_copy_engine = !is_here(copy->to) || !is_here(copy->from);
  } else if (const auto* fill = std::get_if<Fill>(&work)) {
    activity.kind = ActivityKind::kFill;
    activity.returns_early = fill->returns_early;
  } else {
    activity.kind = ActivityKind::kStreamOperation;
  }
  return machine_.registry().add_activity(activity);
}

void Stream::add_null_stream_dependencies(std::vector<Dependency>& after) const {
  if (stream_kind == StreamKind::kBlocking && context.null_stream().last_) {
    after.push_back({context.null_stream().last_});
  }
  if (stream_kind != StreamKind::kNull) return;
  for (const Stream& other : context.streams()) {
    if (other.stream_kind == StreamKind::kBlocking && other.last_) after.push_back({other.last_});
  }
}

void Stream::account_for(const Work& work) {
  if (const auto* call = std::get_if<KernelCall>(&work))
    machine_.budget().spend_threads(call->grid, call->block);
  if (const auto* life = std::get_if<Lifetime>(&work)) {
    Allocation& allocation = *life->allocation;
    if (!life->ends) ++allocation.pending_allocations;
    machine_.device(allocation.device).set_counted(allocation, !life->ends);
  }
}

std::shared_ptr<Completion> Stream::enqueue(Work work, SiteId site, std::vector<Dependency> after,
                                            CaptureTie tie) {
  account_for(work);
  if (std::holds_alternative<ValueOperation>(work) || std::holds_alternative<Exchange>(work) ||
      std::holds_alternative<Lifetime>(work))
    machine_.note_order_observed();
  if (std::holds_alternative<HostCallback>(work) && !callbacks_) {
    callbacks_ = std::make_unique<CallbackThread>(machine_, context.process.callback_turn,
                                                  [this](const StreamClock& known) {
                                                    known_.join(known);
                                                    finish();
                                                  });
    callbacks_->start();
  }
  machine_.strategy().touch({Resource::Kind::kStreams, raw(device)});
  if (!queue_ && stream_kind == StreamKind::kNull) queue_ = &context.take_queue(priority);
  add_null_stream_dependencies(after);

  Command command{.work = std::move(work), .site = site, .after = std::move(after)};
  command.activity = register_activity(command.work, site, tie);
  command.known = machine_.host().hand_over();
  command.completion = std::make_shared<Completion>();
  command.completion->id = machine_.scheduler().new_completion_id();
  command.completion->device = device;
  command.completion->activity = command.activity || !last_ ? command.activity : last_->activity;
  if (const auto* exchange = std::get_if<Exchange>(&command.work)) {
    if (auto ahead = std::exchange(*exchange->line, command.completion))
      command.after.push_back({std::move(ahead)});
  }
  const auto* call = std::get_if<KernelCall>(&command.work);
  if (call && call->cooperation.counter != 0) {
    // A GPU has one queue for these, so that two are never half resident.
    if (auto ahead = std::exchange(context.last_cooperative, command.completion))
      command.after.push_back({.on = std::move(ahead), .only_waits = true});
  } else if ((call || std::holds_alternative<ValueOperation>(command.work)) && queue_ &&
             machine_.strategy().serializes_queues()) {
    // AMD's runtime writes a value, and waits for one, in a kernel.
    command.ahead_in_queue = std::exchange(queue_->last, command.completion);
  }
  machine_.strategy().touch(command.completion->resource(Resource::Use::kSignal));
  if (last_) command.after.push_back({last_});
  last_ = command.completion;
  commands_.push_back(std::move(command));
  if (commands_.size() == 1) wake();
  return last_;
}

Completion* Stream::unfinished_dependency(const Command& command) {
  for (const Dependency& dependency : command.after) {
    if (!dependency.on->done) return dependency.on.get();
  }
  return nullptr;
}

bool Stream::running() const {
  return launch_ || value_ || exchange_ || (callbacks_ && callbacks_->busy());
}

void Stream::wake() {
  if (commands_.empty()) return;
  if (value_) {
    value_->stop_watching();
    return machine_.scheduler().ready(*this);
  }
  if (exchange_) return machine_.scheduler().ready(*this);
  if (launch_) {
    if (launch_->may_dispatch() || launch_->finished()) machine_.scheduler().ready(*this);
    return;
  }
  if (running()) return;
  const Command& command = commands_.front();
  Completion* obstacle = unfinished_dependency(command);
  if (!obstacle && command.ahead_in_queue && !command.ahead_in_queue->done) {
    obstacle = command.ahead_in_queue.get();
  }
  if (obstacle) {
    obstacle->waiters.push_back(this);
  } else {
    machine_.scheduler().ready(*this);
  }
}

void Stream::step() {
  if (launch_ && launch_->finished()) return finish_launch();
  if (!running() && !commands_.empty()) start(commands_.front());
  if (value_) attempt_value();
  if (exchange_) attempt_exchange();
  if (launch_) launch_->dispatch();
}

void Stream::start(Command& command) {
  FENCELINE_DCHECK(!running() && !unfinished_dependency(command));
  known_.join(command.known);
  machine_.strategy().touch(command.completion->resource(Resource::Use::kAwait));
  for (const Dependency& dependency : command.after) {
    machine_.strategy().touch(dependency.on->resource(Resource::Use::kAwait));
    dependency.pass_on(known_);
  }
  if (const auto* callback = std::get_if<HostCallback>(&command.work))
    return callbacks_->run(*callback, command.site, known_);
  if (!command.activity) return finish();

  if (auto own = known_.on_device.extract(device)) known_.everywhere.join(own.mapped());
  const VectorClock& clock = known_.everywhere;
  machine_.memory().screen.close_windows();
  const CaptureTie& tie = machine_.registry()[*command.activity].tie;
  if (tie.escaped && tie.capture != kNoCapture) machine_.memory().screen.turn_off();
  machine_.observer().on_activity_started(*command.activity, clock);
  for (const auto& [other, known] : known_.on_device)
    machine_.observer().on_activity_follows(*command.activity, known);
  for (const Dependency& one : command.after) {
    if (one.only_waits)
      machine_.observer().on_activity_follows(*command.activity, one.on->known.everywhere);
  }
  if (auto* call = std::get_if<KernelCall>(&command.work)) {
    machine_.livelocks().note_progress();
    context.variables(*call->kernel.module);  // Later steps may be in another process.
    launch_ = std::make_unique<Launch>(machine_, *this, *command.activity, std::move(*call), clock);
    return;
  }

  machine_.budget().require_registry_room();
  machine_.strategy().touch({Resource::Kind::kMappings, 0, Resource::Use::kShared});
  if (const auto* operation = std::get_if<ValueOperation>(&command.work)) {
    value_ = std::make_unique<StreamValue>(machine_, *this, *command.activity, *operation, clock);
    return;
  }
  if (const auto* exchange = std::get_if<Exchange>(&command.work)) {
    machine_.livelocks().note_progress();
    exchanger_ = std::make_unique<Group>(machine_.registry(), *command.activity, 0, 1, clock);
    exchange_ = exchange->begin();
    return;
  }
  Group copier(machine_.registry(), *command.activity, 0, 1, clock);
  const Accessor by{Thread(copier, 0), command.site};
  if (const auto* copy = std::get_if<Copy>(&command.work)) run_copy(machine_, by, *copy);
  if (const auto* fill = std::get_if<Fill>(&command.work)) run_fill(machine_, by, *fill);
  if (const auto* life = std::get_if<Lifetime>(&command.work)) run_lifetime(machine_, by, *life);
  known_.everywhere = complete(clock, copier.registry, copier.id);
  finish();
}

void Stream::attempt_value() {
  if (!value_->attempt()) return;
  known_.everywhere = std::exchange(value_, nullptr)->final_clock();
  finish();
}

void Stream::attempt_exchange() {
  if (!exchange_->advance(Thread(*exchanger_, 0), *this)) return;
  VectorClock clock;
  retire(*exchanger_, clock);
  known_.everywhere = complete(std::move(clock), exchanger_->registry, exchanger_->id);
  exchange_.reset();
  exchanger_.reset();
  finish();
}

bool Stream::set_aside() {
  if (!launch_ && !value_) return false;
  if (value_) std::exchange(value_, nullptr)->stop_watching();
  if (launch_) set_aside_.push_back(std::move(launch_));
  std::erase(gpu.dispatching, this);
  finish();
  return true;
}

ThreadAt Stream::waiting_for_value() const { return value_->where(); }

void Stream::finish_launch() {
  machine_.strategy().touch(
      {Resource::Kind::kLaunch, raw(launch_->activity), Resource::Use::kAwait});
  known_.everywhere = launch_->final_clock();
  machine_.memory().in_flight.end(machine_.registry(), launch_->activity);
  launch_.reset();
  machine_.memory().seq_cst.tidy();
  finish();
}

void Stream::finish() {
  machine_.scheduler().pass_time(kCommandTime);
  if (const auto activity = commands_.front().activity)
    machine_.observer().on_activity_ended(*activity);
  const std::shared_ptr<Completion> completion = std::move(commands_.front().completion);
  commands_.pop_front();
  FENCELINE_DCHECK(!completion->done && !running());
  completion->done = true;
  completion->known = known_;
  // Benchmarks divide by the difference of two times, so work must take some.
  completion->time = machine_.scheduler().now() + machine_.device(device).work;
  machine_.strategy().touch({Resource::Kind::kProgress, raw(device), Resource::Use::kShared});
  machine_.strategy().touch(completion->resource(Resource::Use::kSignal));
  for (Task* waiter : std::exchange(completion->waiters, {})) waiter->wake();
  machine_.note_progress();
  wake();
}

std::optional<ActivityId> Stream::leave_shared_queue(std::optional<ActivityId> holder) {
  if (running() || commands_.empty() || unfinished_dependency(commands_.front()))
    return std::nullopt;
  Command& command = commands_.front();
  const Completion* ahead = command.ahead_in_queue.get();
  if (!ahead || ahead->done || (holder && ahead->activity != holder)) return std::nullopt;
  std::erase(std::exchange(command.ahead_in_queue, nullptr)->waiters, this);
  wake();
  return command.activity;
}

void Stream::describe(Stall& stall) const {
  if (launch_) launch_->describe(stall);
  if (value_) value_->describe(stall);
  if (exchange_)
    exchange_->describe(
        stall.hosts.emplace_back(ThreadAt{Thread(*exchanger_, 0).id(), commands_.front().site}));
  std::optional<ActivityId> behind;
  for (const Command& command : commands_) {
    const bool started = running() && &command == &commands_.front();
    if (started) behind = command.activity;
    if (const Completion* obstacle = unfinished_dependency(command); obstacle && !behind) {
      behind = obstacle->activity;
    }
    if (started || !command.activity) continue;

    Stall::Queued queued{*command.activity, behind};
    const auto set_target = [&](const auto* work) {
      if (!work) return;
      queued.destination = machine_.memory().address_space.first_address_of(work->to.address);
      queued.size = work->to.span(work->extent);
    };
    set_target(std::get_if<Copy>(&command.work));
    set_target(std::get_if<Fill>(&command.work));
    if (const auto* operation = std::get_if<ValueOperation>(&command.work);
        operation && !operation->is_awaited) {
      queued.destination = machine_.memory().address_space.first_address_of(operation->address);
      queued.size = machine_.sites()[operation->site].size;
    }
    stall.queued.push_back(queued);
  }
}

}  // namespace fenceline
