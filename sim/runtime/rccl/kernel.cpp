// What a stream does when it comes to RCCL's work.
#include <fmt/format.h>

#include "sim/runtime/rccl/communicator.h"

namespace fenceline::rccl {
namespace {

class Kernel final : public Exchange::Attempt {
 public:
  Kernel(std::shared_ptr<Clique> clique, uint32_t rank, std::vector<Operation> operations)
      : clique_(std::move(clique)), rank_(rank), operations_(std::move(operations)) {}

  bool advance(Thread by, Task& stream) override {
    Machine& machine = *current_machine();
    machine.strategy().touch({Resource::Kind::kChannels});
    if (meetings_.empty()) arrive(machine, by);
    if (!std::ranges::all_of(meetings_, &Meeting::is_complete)) {
      clique_->waiters.push_back(&stream);
      return false;
    }
    for (size_t i = 0; i < operations_.size(); ++i)
      meetings_[i]->leave({by, operations_[i].site}, seat_in(operations_[i]));
    return true;
  }

  void describe(Stall::Blocked& blocked) const override {
    const auto open = std::ranges::find_if_not(meetings_, &Meeting::is_complete);
    if (open == meetings_.end()) return;
    const Operation& operation = operations_[open - meetings_.begin()];
    const bool sends = seat_in(operation) == 0;
    blocked.who.site = operation.site;
    blocked.call = operation.pair ? sends ? "ncclSend" : "ncclRecv" : operation.share.call;
    blocked.note = operation.pair ? fmt::format(
                                        "rank {} has not come to its {}; calls that must go on "
                                        "together belong in one group",
                                        sends ? operation.pair->second : operation.pair->first,
                                        sends ? "ncclRecv" : "ncclSend")
                                  : fmt::format(
                                        "{} is waiting for {} of its communicator; all ranks must "
                                        "make their calls in one order",
                                        blocked.call, (*open)->absent());
  }

 private:
  // A sender is the first of two, and its receiver the second.
  uint32_t seat_in(const Operation& operation) const {
    if (!operation.pair) return rank_;
    return operation.share.gives.empty() ? 1 : 0;
  }

  void arrive(Machine& machine, Thread by) {
    for (const Operation& operation : operations_) {
      Meetings& all = operation.pair ? clique_->pairs.try_emplace(*operation.pair, 2).first->second
                                     : clique_->collectives;
      meetings_.emplace_back(all.next(seat_in(operation)))
          ->arrive(machine, {by, operation.site}, seat_in(operation), operation.share);
    }
    if (std::ranges::any_of(meetings_, &Meeting::is_complete)) clique_->wake_all();
  }

  std::shared_ptr<Clique> clique_;
  uint32_t rank_;
  std::vector<Operation> operations_;
  std::vector<std::shared_ptr<Meeting>> meetings_;
};

}  // namespace

Exchange as_exchange(const Communicator& communicator, std::vector<Operation> operations) {
  return {
      [clique = communicator.clique, rank = communicator.rank, operations = std::move(operations)] {
        return std::make_unique<Kernel>(clique, rank, operations);
      },
      communicator.line};
}

}  // namespace fenceline::rccl
