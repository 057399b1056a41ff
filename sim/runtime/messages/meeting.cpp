#include "sim/runtime/messages/meeting.h"

#include <fmt/ranges.h>

#include "sim/model/synchronize.h"

namespace fenceline {

namespace {

bool stays_in_place(const Share& share, const Share::Part& taken) {
  return std::ranges::any_of(share.gives, [&](const Share::Part& given) {
    return (given.peer == taken.peer || given.peer == kEveryRank) && given.bytes == taken.bytes;
  });
}

}  // namespace

std::shared_ptr<Payload> Meeting::Seat::gift_for(uint32_t rank) const {
  const auto found = given.find(given.contains(kEveryRank) ? kEveryRank : rank);
  return found == given.end() ? nullptr : found->second;
}

void Meeting::arrive(Machine& machine, const Accessor& by, uint32_t rank, Share share) {
  Seat& seat = seats_[rank].emplace(std::move(share), ThreadAt{by.thread.id(), by.site});
  for (const Share::Part& part : seat.share.gives) {
    seat.given[part.peer] = Payload::read(machine, by, part.bytes);
    if (seat.share.prepare) seat.share.prepare(*seat.given[part.peer]);
  }
  for (const Share::Part& part : seat.share.takes) {
    uint64_t& bytes = seat.wanted[part.peer];
    for (const Stretch& stretch : part.bytes) bytes += stretch.size;
  }
  seat.clock = release(by.thread);
  ++arrived_;
  for (uint32_t other = 0; other < seats_.size(); ++other) {
    if (!seats_[other]) continue;
    // The finding is then the same whichever has come first.
    const auto [first, second] = std::minmax(
        {std::pair(seat.where.site, rank), std::pair(seats_[other]->where.site, other)});
    check_against(machine, first.second, second.second);
  }
}

void Meeting::check_against(Machine& machine, uint32_t rank, uint32_t other) const {
  const Seat& own = *seats_[rank];
  const Seat& theirs = *seats_[other];
  const auto fail = [&](const std::string& what, const char* cause = "mismatched-collective") {
    Process::of(machine).stop({.kind = Diagnostic::Kind::kApiMisuse,
                               .what = what,
                               .where = own.where,
                               .cause = cause,
                               .other = theirs.where});
  };
  const auto in_words = [](const Share& share) { return std::string(share.call) + share.terms; };
  if (own.share.call != theirs.share.call || own.share.terms != theirs.share.terms) {
    fail(fmt::format("rank {} of a communicator calls {} where rank {} calls {}", rank,
                     in_words(own.share), other, in_words(theirs.share)));
  }
  for (const auto& [from, to] : {std::pair(rank, other), std::pair(other, rank)}) {
    const auto wanted = seats_[to]->wanted.find(from);
    const std::shared_ptr<Payload> gift = seats_[from]->gift_for(to);
    if (wanted == seats_[to]->wanted.end() || !gift) continue;
    if (gift->size() != wanted->second)
      fail(fmt::format("in {}, one rank sends {} bytes where another expects {}", own.share.call,
                       gift->size(), wanted->second));
    const std::optional<Share::Elements>& given = seats_[from]->share.given_as;
    const std::optional<Share::Elements>& taken = seats_[to]->share.taken_as;
    if (gift->size() != 0 && given && taken && !is_matching(given->number, taken->number))
      fail(fmt::format("in {}, one rank sends {} where another expects {}", own.share.call,
                       given->name, taken->name),
           "mismatched-type");
  }
}

bool Meeting::has_kept_gifts(uint32_t rank) const {
  const Seat& seat = *seats_[rank];
  return std::ranges::all_of(seat.share.gives, [&](const Share::Part& part) {
    return seat.given.at(part.peer)->equals(part.bytes);
  });
}

bool Meeting::can_leave(uint32_t rank) const {
  if (!seats_[rank]) return false;
  const Seat& seat = *seats_[rank];
  return is_complete() ||
         (!seat.share.is_barrier && std::ranges::all_of(seat.wanted, [&](const auto& wanted) {
           return wanted.second == 0 || seats_[wanted.first];
         }));
}

void Meeting::leave(const Accessor& by, uint32_t rank) {
  const Seat& seat = *seats_[rank];
  const Share& share = seat.share;
  for (size_t other = 0; share.is_barrier && other < seats_.size(); ++other)
    acquire(by.thread, seats_[other]->clock);
  std::shared_ptr<Payload> result;
  for (const Share::Part& part : share.takes) {
    if (seat.wanted.at(part.peer) == 0) continue;
    const Seat& giver = *seats_[part.peer];
    const std::shared_ptr<Payload> gift = giver.gift_for(rank);
    acquire(by.thread, giver.clock);
    if (!share.combine) {
      if (part.peer != rank || !stays_in_place(share, part)) gift->write(by, part.bytes);
    } else if (result) {
      share.combine(by, *result, *gift);
    } else {
      result = gift->copy(by);
    }
  }
  if (result && share.finish) share.finish(*result);
  if (result) result->write(by, share.takes.front().bytes);
}

std::string Meeting::absent() const {
  constexpr size_t kMostListed = 8;
  std::vector<size_t> ranks;
  for (size_t rank = 0; rank < seats_.size(); ++rank) {
    if (!seats_[rank]) ranks.push_back(rank);
  }
  if (ranks.size() > kMostListed) return fmt::format("{} ranks", ranks.size());
  return fmt::format("rank{} {}", ranks.size() == 1 ? "" : "s", fmt::join(ranks, ", "));
}

std::shared_ptr<Meeting> Meetings::next(uint32_t rank) {
  const uint64_t number = calls_[rank]++;
  auto& [meeting, count] = open_[number];
  if (!meeting) meeting = std::make_shared<Meeting>(calls_.size());
  std::shared_ptr<Meeting> own = meeting;
  if (++count == calls_.size()) open_.erase(number);
  return own;
}

}  // namespace fenceline
