#include "checkers/explore/pool.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>

#include "checkers/explore/capacity.h"
#include "checkers/explore/interrupt.h"
#include "sim/compiler/symbolize.h"

namespace fenceline {

// Only the main thread starts workers, because each one ends with the thread that started it.
Worker& Pool::worker(size_t index) {
  std::unique_ptr<Worker>& worker = workers_[index];
  if (!worker || !worker->alive()) worker = std::make_unique<Worker>(subject_);
  return *worker;
}

std::optional<RunResult> Pool::run(const RunRequest& request) {
  if (interrupted()) return std::nullopt;
  std::optional<RunResult> result = worker(0).run(request);
  if (result) peak_memory_ = std::max(peak_memory_, result->peak_memory);
  return result;
}

void Pool::run_all(uint64_t first, uint64_t end, const MakeRequest& make, const TakeResult& take) {
  if (first >= end) return;
  const uint64_t room = std::max<uint64_t>(usable_memory_mib() / peak_memory_, 1);
  const auto jobs = static_cast<int>(std::min<uint64_t>({workers_.size(), end - first, room}));
  for (int job = 0; job < jobs; ++job) worker(job);

  std::atomic<uint64_t> next{first};
  std::atomic<bool> stopped{false};
  std::mutex mutex;
  std::map<uint64_t, RunResult> early;  // Those that have overtaken an earlier schedule.
  uint64_t due = first;
  const auto cancelled = [&] { return stopped || interrupted(); };

  const auto work = [&](int job) {
    Worker& own = *workers_[job];
    for (uint64_t index = next++; index < end && own.alive() && !cancelled(); index = next++) {
      std::optional<RunResult> result = own.run(make(index), [&] { return stopped.load(); });
      if (!result) return;
      const std::lock_guard lock(mutex);
      early.emplace(index, std::move(*result));
      for (; !stopped && early.contains(due); ++due) {
        stopped = !take(due, std::move(early.extract(due).mapped()));
      }
    }
  };
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs);
  tbb::task_arena(jobs).execute(
      [&] { tbb::parallel_for(0, jobs, work, tbb::simple_partitioner()); });
  // An interrupt leaves gaps, but what has been found beyond them counts.
  for (auto& [index, result] : early) {
    if (!stopped && interrupted() && !result.findings.empty()) take(index, std::move(result));
  }
}

void Pool::locate_crash(Finding& finding) const {
  if (finding.return_addresses.empty()) return;
  finding.locations.back().stack = symbolize(subject_.executable(), finding.return_addresses);
}

}  // namespace fenceline
