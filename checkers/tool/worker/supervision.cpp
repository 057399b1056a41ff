#include "checkers/tool/worker/supervision.h"

#include <fmt/format.h>
#include <cstdlib>

#include "checkers/tool/worker/interrupt.h"
#include "checkers/tool/worker/runnable.h"
#include "sim/abi/stop_signal.h"

namespace fenceline {
namespace {

constexpr std::chrono::milliseconds kBetweenStopRequests{200};
constexpr std::chrono::seconds kTimeToStop{10};
constexpr std::chrono::seconds kBetweenLooks{1};
constexpr size_t kOutputTailBytes = 600;
constexpr size_t kOutputTailLines = 4;

void add_last_output(RunResult& result) {
  const auto failure = std::ranges::find(result.findings, Kind::kProgramFailed, &Finding::kind);
  if (failure == result.findings.end()) return;
  std::string text =
      result.output.substr(result.output.size() - std::min(result.output.size(), kOutputTailBytes));
  for (size_t lines = 0; lines < kOutputTailLines; ++lines) {
    text.erase(text.find_last_not_of('\n') + 1);
    if (text.empty()) return;
    const size_t start = text.rfind('\n') + 1;
    failure->notes.insert(failure->notes.begin(), "it printed: " + text.substr(start));
    text.erase(start);
  }
}

bool is_race(const Finding& finding) {
  return finding.kind == Kind::kRace || finding.kind == Kind::kUseAfterFree;
}

}  // namespace

Supervision::Supervision(RunRequest request, Input* input)
    : request_(std::move(request)), input_(input), feed_(input), transcript_(request_.show_output) {
  request_.to_terminal = request_.show_output && isatty(STDOUT_FILENO) != 0;
}

// A run limits its own processor time. This catches one that is blocked outside the simulator.
std::optional<Supervision::Time::duration> Supervision::patience() const {
  if (request_.schedule.patience_ms != 0)
    return std::chrono::milliseconds(request_.schedule.patience_ms);
  if (request_.machine.max_seconds == 0) return std::nullopt;
  return std::chrono::seconds(4 * uint64_t{request_.machine.max_seconds} + 10);
}

bool Supervision::await_message(int socket, pid_t process) {
  const bool has_message = can_receive(socket, feed_->pump());
  transcript_.relay();
  if (has_message) return true;
  const Time::time_point now = Time::now();
  const auto allowed = patience();
  // Time in which it runs, or waits its turn on a busy computer, does not count.
  if (allowed && request_.schedule.patience_ms == 0 && now - looked_at_ >= kBetweenLooks) {
    if (is_runnable(std::abs(process))) start_ += now - looked_at_;
    looked_at_ = now;
  }
  if (!first_asked_ &&
      (interrupted() || feed_->is_too_long() || (allowed && now - start_ > *allowed))) {
    first_asked_ = now;
    by_interrupt_ = interrupted();
  }
  if (first_asked_ && now - last_asked_ >= kBetweenStopRequests) {
    last_asked_ = now;
    kill(process, stop_signal());
  }
  return false;
}

bool Supervision::has_given_up() const {
  return first_asked_ && Time::now() - *first_asked_ > kTimeToStop;
}

void Supervision::drop_trace(const RunResult& result) {
  explained_ = result.explained;
  request_.explains_races = false;
  request_.machine.screen.pins.clear();
}

bool Supervision::repeats(const RunResult& result) {
  const bool starts_tracking = result.needs_tracking && !request_.machine.tracks_unwritten;
  // What has been found in spite of this doubt is true, and better than nothing.
  const bool has_doubt =
      result.doubt && !(first_asked_ && result.doubt->kind == ScreenDoubt::Kind::kSettledRace);
  if (!starts_tracking && !has_doubt) {
    const bool drops_trace = result.too_large && !result.explained.empty() && !result.has_new_code;
    if (first_asked_ || !(result.has_new_code || drops_trace)) return false;
    if (drops_trace) drop_trace(result);
  }
  request_.machine.tracks_unwritten |= starts_tracking;
  if (result.doubt && result.doubt->kind == ScreenDoubt::Kind::kRace && !starts_tracking)
    std::ranges::copy_if(result.findings, std::back_inserter(races_), is_race);
  if (result.doubt) request_.machine.screen.avoid(*result.doubt);
  transcript_.relay();
  transcript_.restart();
  feed_.emplace(input_);
  start_ = looked_at_ = Time::now();
  return true;
}

std::optional<RunResult> Supervision::limit() const {
  if (by_interrupt_ || request_.schedule.patience_ms != 0) return std::nullopt;
  if (feed_->is_too_long()) {
    return lost_run(
        fmt::format("a schedule read more than {} MiB of standard input; give it from a file",
                    Input::kMaxRecordedBytes >> 20));
  }
  return lost_run(
      fmt::format("a schedule was blocked outside the simulator for {} s, perhaps for standard "
                  "input; --max-seconds raises the limit",
                  std::chrono::duration_cast<std::chrono::seconds>(*patience()).count()));
}

std::optional<RunResult> Supervision::conclude(std::optional<RunResult> result) {
  transcript_.relay();
  const auto is_stop = [](const Finding& one) { return one.cause == causes::kStopped; };
  // A file that the first attempt has left may have kept the second from racing.
  if (!races_.empty() && !(result && std::ranges::any_of(result->findings, is_race))) {
    if (!result) result = RunResult{.stopped = true};
    result->findings.insert(result->findings.end(), races_.begin(), races_.end());
  }
  if (first_asked_ && (!result || std::erase_if(result->findings, is_stop) != 0 || result->doubt)) {
    if (!result) result.emplace();
    result->stopped = true;
    if (const std::optional<RunResult> why = limit())
      result->findings.push_back(why->findings.front());
    if (by_interrupt_ && result->findings.empty()) return std::nullopt;
  }
  if (!result) return result;
  result->screen = request_.machine.screen;
  if (!explained_.empty()) result->explained = std::move(explained_);
  result->output = transcript_.text();
  if (!request_.show_output) add_last_output(*result);
  return result;
}

}  // namespace fenceline
