#include "rendezvous.h"

#include <algorithm>

#include "../backend/host.h"

namespace fenceline::device::detail {
namespace {

std::string describe(size_t rank, const Rendezvous::Call& call) {
  return "rank " + std::to_string(rank) + " " + call.what + " at " + place_of(call.caller);
}

}  // namespace

void Rendezvous::conclude() {
  disagreement_.clear();
  offer_.reset();
  for (size_t rank = 0; rank < calls_.size(); ++rank) {
    if (calls_[rank].offer) offer_ = std::move(calls_[rank].offer);
    if (calls_[rank].what != calls_[0].what && disagreement_.empty()) {
      disagreement_ = "the ranks make different collective calls: " + describe(0, calls_[0]) +
                      ", but " + describe(rank, calls_[rank]);
    }
  }
  arrived_ = 0;
  ++meetings_;
  met_.notify_all();
}

std::shared_ptr<const void> Rendezvous::arrive_and_wait(int rank, Call call) {
  backend::note_meeting(true);
  std::unique_lock lock(mutex_);
  calls_[rank] = std::move(call);
  const uint64_t rendezvous = meetings_;
  if (!first_to_leave_ && ++arrived_ == calls_.size()) conclude();
  met_.wait(lock, [&] { return meetings_ != rendezvous || first_to_leave_; });
  backend::note_meeting(false);
  if (meetings_ == rendezvous) {
    if (!failure_.empty()) throw Error(failure_);
    throw Error(describe(rank, calls_[rank]) + ", but rank " + std::to_string(*first_to_leave_) +
                " has returned");
  }
  if (!disagreement_.empty()) throw Error(disagreement_);
  return offer_;
}

void Rendezvous::leave(int rank, const std::string& failure) {
  const std::lock_guard lock(mutex_);
  if (!first_to_leave_) first_to_leave_ = rank;
  met_.notify_all();
  if (failure.empty() || !failure_.empty()) return;
  failure_ = "rank " + std::to_string(rank) + " failed: " + failure;
  ending_.notify_all();
}

void Rendezvous::end(int rank) {
  const std::lock_guard lock(mutex_);
  ended_[rank] = true;
  if (std::ranges::count(ended_, false) == 0) ending_.notify_all();
}

Rendezvous::Outcome Rendezvous::await_end(std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  const auto all_ended = [&] { return std::ranges::count(ended_, false) == 0; };
  ending_.wait(lock, [&] { return all_ended() || !failure_.empty(); });
  ending_.wait_for(lock, patience, all_ended);
  Outcome outcome{failure_};
  for (size_t rank = 0; rank < ended_.size(); ++rank) {
    if (!ended_[rank]) outcome.stuck.push_back(static_cast<int>(rank));
  }
  return outcome;
}

}  // namespace fenceline::device::detail
