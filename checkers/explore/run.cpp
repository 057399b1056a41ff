#include "checkers/explore/run.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "checkers/all_checkers.h"
#include "checkers/explore/messages.h"
#include "sim/engine/host/process.h"
#include "sim/engine/host/watchdog.h"
#include "sim/engine/machine.h"
#include "sim/schedule/seeded.h"

namespace fenceline {
namespace {

constexpr off_t kOutputTailBytes = 600;
constexpr size_t kOutputTailLines = 4;

// It is never destroyed: the program runs on after the constructor returns, and the process ends
// inside `deliver`.
class Run {
 public:
  Run(Image& image, RunRequest request, Deliver deliver)
      : request_(std::move(request)),
        deliver_(std::move(deliver)),
        strategy_(make()),
        checkers_(image.sites, roster_, request_.detail,
                  [this](const std::string& key) { on_finding(key); }),
        machine_(image, roster_, request_.machine, *strategy_, checkers_, [this] { finish(); }) {}

 private:
  std::unique_ptr<Strategy> make() {
    const Schedule& schedule = request_.schedule;
    if (!schedule.policy.empty()) {
      return make_strategy({schedule.policy, schedule.seed, schedule.variant,
                            schedule.expected_steps, schedule.calm});
    }
    auto scripted = std::make_unique<ScriptedStrategy>(schedule.script, [this] {
      abandoned_ = true;
      machine_.observer.on_stall_ended();
      machine_.stop();
    });
    scripted_ = scripted.get();
    return scripted;
  }

  // A lane is not on the stack while its atomic is carried out, so it stops when it goes on.
  void on_finding(const std::string& key) const {
    if (key != request_.break_at) return;
    if (machine_.wavefront && machine_.wavefront->in_atomic() && Machine::current()) {
      fenceline_port.lane->trap = 1;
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
    return limit && (limit->return_addresses.empty() || exceeded_limit(request_.machine));
  }

  void finish() {
    if (machine_.wavefront && fenceline_port.lane->trap != 0) std::raise(SIGTRAP);
    flush_streams();
    RunResult result{checkers_.take_findings(), machine_.scheduler.steps(),
                     machine_.accesses + machine_.iterations, machine_.reached_exit};
    result.needs_tracking = machine_.memory.unwritten.noticed;
    result.too_large = is_too_large(result);
    result.peak_memory = peak_memory_mib();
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
  const ScriptedStrategy* scripted_ = nullptr;
  bool abandoned_ = false;
  std::unique_ptr<Strategy> strategy_;
  Roster roster_;
  AllCheckers checkers_;
  Machine machine_;
};

void add_last_output(int output, std::vector<Finding>& findings) {
  const auto failure = std::ranges::find(findings, Kind::kProgramFailed, &Finding::kind);
  if (output < 0 || failure == findings.end()) return;
  const off_t size = lseek(output, 0, SEEK_END);
  std::string text(std::min(size, kOutputTailBytes), '\0');
  if (pread(output, text.data(), text.size(), size - static_cast<off_t>(text.size())) <= 0) return;
  for (size_t lines = 0; lines < kOutputTailLines; ++lines) {
    text.erase(text.find_last_not_of('\n') + 1);
    if (text.empty()) return;
    const size_t start = text.rfind('\n') + 1;
    failure->notes.insert(failure->notes.begin(), "it printed: " + text.substr(start));
    text.erase(start);
  }
}

}  // namespace

void start_run(Image& image, RunRequest request, Deliver deliver) {
  request.machine.garbage_seed = request.schedule.seed;
  new Run(image, std::move(request), std::move(deliver));
}

void start_run_for(int socket, Image& image, RunRequest request) {
  const int output = request.show_output ? -1 : memfd_create("output", 0);
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  start_run(image, std::move(request), [socket, output](RunResult result) {
    add_last_output(output, result.findings);
    send(socket, {MessageType::kResult, encode(result)});
    exit_process_now(0);
  });
}

}  // namespace fenceline
