#include "checkers/tool/worker/pool.h"

#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>

#include "checkers/tool/worker/capacity.h"
#include "checkers/tool/worker/interrupt.h"
#include "sim/compiler/driver/symbolize.h"

namespace fenceline {

// How far the others may get past a schedule that takes long.
constexpr size_t kResultsAheadPerJob = 256;
// For one that has imported PyTorch and Triton.
constexpr uint64_t kInterpreterMib = 1024;

// Only the main thread starts workers, because each one ends with the thread that started it.
Worker& Pool::worker(size_t index) {
  std::unique_ptr<Worker>& worker = workers_[index];
  if (!worker || !worker->alive()) worker = std::make_unique<Worker>(subject_);
  return *worker;
}

std::optional<RunResult> Pool::run(const RunRequest& request) {
  if (interrupted()) return std::nullopt;
  std::optional<RunResult> result = worker(0).run(request);
  uses_names_ |= result && result->uses_names;
  if (result) peak_memory_ = std::max(peak_memory_, result->peak_memory);
  return result;
}

void Pool::prepare_for(uint64_t schedules) {
  if (subject_.runs_script()) start_workers(schedules, kInterpreterMib);
}

int Pool::start_workers(uint64_t schedules, uint64_t mib_for_each) {
  const uint64_t room = uses_names_ ? 1 : std::max<uint64_t>(usable_memory_mib() / mib_for_each, 1);
  const auto jobs = static_cast<int>(
      std::min<uint64_t>({workers_.size(), schedules, room, jobs_with_enough_files()}));
  for (int job = 0; job < jobs; ++job) worker(job);
  return jobs;
}

void Pool::run_all(uint64_t first, uint64_t end, const MakeRequest& make, const TakeResult& take) {
  if (first >= end) return;
  const int jobs = start_workers(end - first, peak_memory_);

  tbb::concurrent_bounded_queue<Worker*> idle;
  std::atomic<int> alive{jobs};
  for (int job = 0; job < jobs; ++job) idle.push(workers_[job].get());

  using Outcome = std::pair<uint64_t, std::optional<RunResult>>;
  uint64_t next = first;
  std::atomic<bool> stopped{false};
  bool has_gap = false;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == end || alive == 0 || stopped || interrupted()) flow.stop();
    return next == end ? end : next++;
  };
  // The others do the work of one that has died. The last goes back dead, so that nobody waits for
  // ever.
  const auto run = [&](uint64_t index) {
    Worker* own = nullptr;
    idle.pop(own);
    Outcome outcome{index, std::nullopt};
    const bool was_alive = own->alive();
    if (was_alive && !stopped && !interrupted())
      outcome.second = own->run(make(index), [&] { return stopped.load(); });
    if (own->alive() || !was_alive || --alive == 0) idle.push(own);
    return outcome;
  };
  const auto hand_in = [&](Outcome outcome) {
    auto& [index, result] = outcome;
    has_gap |= !result;
    if (stopped || !result) return;
    // An interrupt leaves gaps, but what has been found beyond them counts.
    if (!has_gap) {
      stopped = !take(index, std::move(*result));
    } else if (interrupted() && !result->findings.empty()) {
      take(index, std::move(*result));
    }
  };
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs);
  tbb::task_arena(jobs).execute([&] {
    tbb::parallel_pipeline(
        kResultsAheadPerJob * jobs,
        tbb::make_filter<void, uint64_t>(tbb::filter_mode::serial_in_order, number) &
            tbb::make_filter<uint64_t, Outcome>(tbb::filter_mode::parallel, run) &
            tbb::make_filter<Outcome, void>(tbb::filter_mode::serial_in_order, hand_in));
  });
}

void Pool::locate_crash(Finding& finding) const {
  if (finding.return_addresses.empty()) return;
  finding.locations.back().stack = symbolize(subject_.executable(), finding.return_addresses);
}

}  // namespace fenceline
