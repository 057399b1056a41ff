// A rendezvous of one process's threads.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include "rendezvous.h"

namespace fenceline::device::detail {

class ThreadRendezvous : public Rendezvous {
 public:
  explicit ThreadRendezvous(int ranks) : seats_(ranks) {}

  std::shared_ptr<const Meeting> arrive_and_wait(int rank, Call call) override;
  void leave(int rank, const std::string& failure) override;
  void end(int rank) override;
  Outcome await_end(std::chrono::seconds patience) override;
  Ledger& ledger() override { return ledger_; }
  bool spans_processes() const override { return false; }

 private:
  struct Seat {
    std::optional<Call> call;  // While it waits. It then gets one of the next two.
    std::shared_ptr<const Meeting> meeting;
    std::string error;
    bool has_left = false;
    bool has_ended = false;
  };

  std::vector<int> ranks_in(RankMask members) const;
  std::string describe(int rank) const;
  std::string disagreement(int first, int second) const;
  void dismiss(const std::vector<int>& ranks, const std::string& error,
               const std::shared_ptr<const Meeting>& meeting = nullptr);
  void conclude_if_complete(int rank);
  void dismiss_if_all_wait();

  std::mutex mutex_;
  std::condition_variable met_;
  std::condition_variable ending_;
  std::vector<Seat> seats_;
  std::string failure_;
  Ledger ledger_;
};

}  // namespace fenceline::device::detail
