#include "checkers/tool/worker/run.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "checkers/all_checkers.h"
#include "checkers/tool/worker/messages.h"
#include "sim/engine/machine.h"
#include "sim/runtime/endings.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/port.h"
#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"
#include "sim/runtime/watchdog.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

// The C library's clocks are virtual here.
uint64_t real_milliseconds() {
  timespec now{};
  raw_syscall(SYS_clock_gettime, static_cast<int>(CLOCK_MONOTONIC), &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

// That which the checkers are to keep.
Detail detail_of(const RunRequest& request) {
  const bool explains = request.explains_races && request.machine.screen.expects_races;
  return std::max(request.detail, explains ? Detail::kCauses : Detail::kBrief);
}

// It is never destroyed: the program runs on after the constructor returns, and the process ends
// inside `deliver`.
class Run {
 public:
  Run(LoadedProgram& program, RunRequest request, Deliver deliver, int socket)
      : request_(std::move(request)),
        deliver_(std::move(deliver)),
        target_(program.image.main_unit().target),
        strategy_(make()),
        checkers_(program.image.sites, registry_, detail_of(request_),
                  [this](const FindingKey& key) { on_finding(key); }),
        machine_({program.image.sites, registry_, *strategy_, checkers_, fenceline_port,
                  model_of(target_)},
                 request_.machine),
        processes_(machine_, program, [this] { finish(); }, socket) {
    const ScreenOptions& options = request_.machine.screen;
    Screen& screen = machine_.memory().screen;
    const auto note_race = [&screen](const Region& region) { screen.note_race(region); };
    // Of a run that delivers an old value, only the ending counts.
    const bool judges = options.expects_races && !request_.machine.stale;
    checkers_.judge_races(target_, request_.machine.judge, judges, note_race);
    // A replay passes over nothing, but has to name the same bytes as its check.
    if (judges && socket >= 0 && request_.machine.probe == Probe::kNone) {
      checkers_.settle_races(
          options, {note_race, std::bind_front(&Memory::settle, &machine_.memory()), [&screen] {
                      screen.stop_soon_for({.kind = ScreenDoubt::Kind::kSettledRace});
                    }});
    }
    processes_.is_debugged = request_.break_at.has_value();
    if (request_.machine.probe != Probe::kNone)
      checkers_.explain_deadlocks([this] { machine_.request_stop(); });
  }

 private:
  std::unique_ptr<Strategy> make() {
    const Schedule& schedule = request_.schedule;
    if (!schedule.policy.empty()) {
      return make_strategy({schedule.policy, schedule.seed, schedule.variant,
                            schedule.expected_steps, schedule.unpreempted});
    }
    auto scripted = std::make_unique<ScriptedStrategy>(schedule.script, [this] {
      abandoned_ = true;
      machine_.observer().on_stall_ended();
      machine_.stop();
    });
    scripted_ = scripted.get();
    return scripted;
  }

  // A lane is not on the stack while its atomic is carried out, so it stops when it goes on.
  void on_finding(const FindingKey& key) {
    if (current_machine() || key.kind != Kind::kLimit)
      found_by_ms_ = real_milliseconds() - start_ms_;
    if (request_.break_at != key) return;
    if (machine_.wavefront() && machine_.wavefront()->in_atomic() && current_machine()) {
      processes_.break_requested = true;
    } else {
      std::raise(SIGTRAP);
    }
  }

  void draw(RunResult& result) const {
    std::vector<const Finding*> drawn;
    for (Finding& finding : result.findings) {
      if (std::ranges::count(request_.draw, finding.key) == 0) continue;
      finding.diagram = checkers_.draw(finding);
      drawn.push_back(&finding);
    }
    if (request_.history) result.history = checkers_.draw_history(drawn);
  }

  // Only a signal leaves return addresses: the watchdog's tick, or a crash inside the simulator.
  bool is_too_large(const RunResult& result) const {
    const Finding* limit = result.limit();
    return limit && (limit->return_addresses.empty() || exceeded_limit(Process::of(machine_)));
  }

  // Giving up by a trap, an abort or a failure status is what a program should do.
  void excuse_giving_up(RunResult& result) const {
    if (request_.schedule.give_up.wait == 0 || processes_.succeeded()) return;
    std::erase_if(result.findings, [](const Finding& one) {
      return one.kind != Kind::kUnsupported && one.cause != causes::kStopped;
    });
  }

  void finish() {
    if (processes_.break_requested || (machine_.wavefront() && fenceline_port.lane->trap != 0))
      std::raise(SIGTRAP);
    if (!processes_.is_shared()) flush_streams();
    RunResult result{.findings = checkers_.findings(request_.detail),
                     .steps = machine_.scheduler().steps(),
                     .work = machine_.budget().work(),
                     .reached_exit = processes_.reached_exit};
    if (detail_of(request_) != request_.detail)
      result.explained = checkers_.findings(detail_of(request_));
    if (request_.machine.judge == Judge::kGfx942 && target_ != kMi300x.target) {
      result.findings.push_back(
          {.kind = Kind::kUnsupported,
           .message = "the judge for gfx942 cannot speak for " + target_ +
                      ", which this program is built for",
           .key = {Kind::kUnsupported, FindingKey::Variant::kConstruct, {}, {}, "the judge"}});
    }
    result.needs_tracking = machine_.memory().unwritten.noticed;
    result.has_new_code = processes_.has_new_code;
    result.doubt = machine_.memory().screen.doubt;
    if (std::vector<Pin> pins = checkers_.pins_needed(); !result.doubt && !pins.empty())
      result.doubt = {.kind = ScreenDoubt::Kind::kSettledRace, .pins = std::move(pins)};
    result.wave_code_starts = machine_.wave_code_starts();
    excuse_giving_up(result);
    result.livelocked = result.has(Kind::kDeadlock) && machine_.livelocks().has_frozen();
    result.tracked = machine_.memory().unwritten.tracks;
    result.speaks_for_all =
        result.reached_exit && result.findings.empty() && machine_.speaks_for_all();
    result.found_by_ms = found_by_ms_;
    result.basis = checkers_.coverage().basis();
    result.bounded_waits = machine_.scheduler().time_outs.waits();
    for (const Process& process : processes_.processes())
      result.shares_queues |=
          std::ranges::any_of(process.contexts(), &GpuContext::has_shared_queue);
    result.uses_names = processes_.uses_names;
    result.too_large = is_too_large(result) || checkers_.is_probe_cut_short();
    result.peak_memory = peak_memory_mib(processes_);
    result.disturbances = strategy_->disturbances();
    if (request_.sites == SiteListing::kCoverage) result.coverage = checkers_.coverage().sites();
    if (request_.sites == SiteListing::kExecuted) result.executed = checkers_.coverage().executed();
    draw(result);
    if (scripted_) {
      result.recording = scripted_->steps();
      result.recording_incomplete = scripted_->incomplete();
      result.abandoned = abandoned_;
    }
    deliver_(std::move(result));
  }

  RunRequest request_;
  Deliver deliver_;
  std::string target_;
  const ScriptedStrategy* scripted_ = nullptr;
  bool abandoned_ = false;
  uint64_t start_ms_ = real_milliseconds();
  uint64_t found_by_ms_ = 0;
  std::unique_ptr<Strategy> strategy_;
  ThreadRegistry registry_;
  AllCheckers checkers_;
  Machine machine_;
  ProcessGroup processes_;
};

}  // namespace

void start_run(LoadedProgram& program, RunRequest request, Deliver deliver, int socket) {
  MachineOptions& machine = request.machine;
  const Schedule& schedule = request.schedule;
  machine.garbage_seed = schedule.seed;
  machine.give_up = schedule.give_up;
  // A run that nobody can repeat, or that is to explain something, needs every access.
  const bool is_final = socket < 0 || detail_of(request) != Detail::kBrief || request.break_at ||
                        machine.probe != Probe::kNone;
  machine.screen.is_on &= !is_final && !schedule.policy.empty();
  machine.screen.expects_races |= is_final;
  machine.screen.settles_races &= request.detail != Detail::kSteps && !request.break_at;
  machine.overrides.insert(machine.overrides.begin(), schedule.accepted.begin(),
                           schedule.accepted.end());
  static_assert(alignof(Run) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__,
                "any other would not come from the memory that processes share");
  new Run(program, std::move(request), std::move(deliver), socket);
}

void start_run_for(int socket, const Streams& streams, LoadedProgram& program, RunRequest request) {
  for (int standard = 0; standard < std::ssize(streams); ++standard)
    dup2(streams[standard], standard);
  for (const int given : std::set(streams.begin(), streams.end())) close(given);
  if (request.to_terminal) std::setvbuf(stdout, nullptr, _IOLBF, 0);
  start_run(
      program, std::move(request),
      [socket](RunResult result) {
        send(socket, {MessageType::kResult, encode(result)});
        exit_process_now(0);
      },
      socket);
}

}  // namespace fenceline
