#include "thread_rendezvous.h"

#include <algorithm>
#include <utility>

#include "../backend/host.h"
#include "../error.h"

namespace fenceline::device::detail {

std::vector<int> ThreadRendezvous::ranks_in(RankMask members) const {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(seats_); ++rank) {
    if ((members >> rank & 1) != 0) ranks.push_back(rank);
  }
  return ranks;
}

std::string ThreadRendezvous::describe(int rank) const {
  const Call& call = *seats_[rank].call;
  const std::vector<int> members = ranks_in(call.members);
  const std::string group =
      members.size() != seats_.size() ? " with ranks " + list_of(members) : "";
  return "rank " + std::to_string(rank) + " " + call.what + group + " at " + call.place;
}

std::string ThreadRendezvous::disagreement(int first, int second) const {
  return "the ranks make different collective calls: " + describe(first) + ", but " +
         describe(second);
}

void ThreadRendezvous::dismiss(const std::vector<int>& ranks, const std::string& error,
                               const std::shared_ptr<const Meeting>& meeting) {
  for (const int rank : ranks) {
    Seat& seat = seats_[rank];
    if (!seat.call) continue;
    seat.call.reset();
    seat.error = error;
    seat.meeting = meeting;
  }
  met_.notify_all();
}

void ThreadRendezvous::conclude_if_complete(int rank) {
  if (!failure_.empty()) return dismiss({rank}, failure_);
  const RankMask mask = seats_[rank].call->members;
  const std::vector<int> members = ranks_in(mask);
  bool is_complete = true;
  for (const int member : members) {
    if (seats_[member].has_left) {
      return dismiss({rank},
                     describe(rank) + ", but rank " + std::to_string(member) + " has returned");
    }
    is_complete &= seats_[member].call && seats_[member].call->members == mask;
  }
  if (!is_complete) return;
  const auto meeting = std::make_shared<Meeting>();
  for (const int member : members) {
    Call& call = *seats_[member].call;
    if (call.what != seats_[members[0]].call->what)
      return dismiss(members, disagreement(members[0], member));
    meeting->bytes.push_back(std::move(call.bytes));
    if (call.object) meeting->object = std::move(call.object);
  }
  dismiss(members, "", meeting);
}

// Each then waits for a member that is in another group's call.
void ThreadRendezvous::dismiss_if_all_wait() {
  if (std::ranges::any_of(seats_, [](const Seat& one) { return !one.call && !one.has_left; }))
    return;
  const std::vector<int> all = ranks_in(~RankMask{0});
  for (const int rank : all) {
    for (const int member : ranks_in(seats_[rank].call ? seats_[rank].call->members : 0)) {
      if (seats_[member].call && seats_[member].call->members != seats_[rank].call->members)
        return dismiss(all, disagreement(rank, member));
    }
  }
}

std::shared_ptr<const Rendezvous::Meeting> ThreadRendezvous::arrive_and_wait(int rank, Call call) {
  backend::note_meeting(true);
  std::unique_lock lock(mutex_);
  Seat& seat = seats_[rank];
  seat.call = std::move(call);
  conclude_if_complete(rank);
  dismiss_if_all_wait();
  met_.wait(lock, [&] { return !seat.call; });
  backend::note_meeting(false);
  if (!seat.meeting) throw Error(seat.error);
  return std::exchange(seat.meeting, nullptr);
}

void ThreadRendezvous::leave(int rank, const std::string& failure) {
  const std::lock_guard lock(mutex_);
  seats_[rank].has_left = true;
  if (!failure.empty() && failure_.empty()) {
    failure_ = "rank " + std::to_string(rank) + " failed: " + failure;
    ending_.notify_all();
  }
  for (const int other : ranks_in(~RankMask{0})) {
    if (seats_[other].call) conclude_if_complete(other);
  }
  dismiss_if_all_wait();
}

void ThreadRendezvous::end(int rank) {
  const std::lock_guard lock(mutex_);
  seats_[rank].has_ended = true;
  if (std::ranges::all_of(seats_, &Seat::has_ended)) ending_.notify_all();
}

Rendezvous::Outcome ThreadRendezvous::await_end(std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  const auto all_ended = [&] { return std::ranges::all_of(seats_, &Seat::has_ended); };
  ending_.wait(lock, [&] { return all_ended() || !failure_.empty(); });
  ending_.wait_for(lock, patience, all_ended);
  Outcome outcome{failure_};
  for (const int rank : ranks_in(~RankMask{0})) {
    if (!seats_[rank].has_ended) outcome.stuck.push_back(rank);
  }
  return outcome;
}

}  // namespace fenceline::device::detail
