#include "sim/threaded/monitor.h"

#include <cstdio>
#include <thread>

#include "checkers/report/collection.h"

namespace fenceline::threaded {

Monitor& Monitor::get() {
  static Monitor& monitor = *new Monitor;
  return monitor;
}

Monitor::Monitor() {
  std::thread([this] { watch(); }).detach();
  std::atexit([] {
    Monitor& monitor = get();
    monitor.mutex.lock();  // For good, so that no thread goes on into the exit.
    if (const int status = monitor.report(); status != kExitClean) std::_Exit(status);
  });
}

void Monitor::note_progress() {
  ++progress_;
  progressed.notify_all();
}

int Monitor::report() {
  // A scenario that refuses its arguments has its own message and status.
  if (failure && failure->cause == causes::kBadArguments) return kExitClean;
  if (failure) checkers.on_diagnostic(*failure);
  checkers.on_run_ended();
  const Report report = report_of_run(checkers.findings(Detail::kCauses), kGpus);
  std::fflush(nullptr);
  if (!report.findings.empty())
    std::fputs(render_text(report, wants_colour(stderr)).c_str(), stderr);
  return exit_status(report.verdict());
}

void Monitor::stop(const Diagnostic& diagnostic) {
  checkers.on_diagnostic(diagnostic);
  stop();
}

void Monitor::stop() { std::_Exit(std::max(report(), kExitErrors)); }

// Only the host knows whether it will do more, so at least one of its threads must be blocked.
void Monitor::watch() {
  constexpr std::chrono::milliseconds kLook{500};
  uint64_t seen = 0;
  while (true) {
    std::this_thread::sleep_for(kLook);
    const Lock lock(mutex);
    Stall stall;
    if (std::exchange(seen, progress_) != progress_ ||
        !std::ranges::all_of(participants,
                             [&](const Participant* one) { return one->is_stalled(stall); }) ||
        stall.hosts.empty())
      continue;
    checkers.on_stall(stall);
    stop();
  }
}

}  // namespace fenceline::threaded
