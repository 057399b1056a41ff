// Rank 0 has a rendezvous of threads, and one thread that acts there for each other rank.
#include "process_rendezvous.h"

#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "../error.h"
#include "channel.h"
#include "thread_rendezvous.h"

namespace fenceline::device::detail {
namespace {

using std::to_string;

// A wrapper such as timeout gives each rank another parent, and so another name.
const std::string kIfAllRun =
    ". If all ranks run, they have different names for it: give them one FENCELINE_WORLD";

struct Unmap {
  void operator()(Ledger* ledger) const { munmap(ledger, sizeof *ledger); }
};
using SharedLedger = std::unique_ptr<Ledger, Unmap>;

SharedLedger map_ledger(const Descriptor& file) {
  void* memory =
      mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  if (memory == MAP_FAILED) throw Error("cannot map the memory that the ranks share");
  return SharedLedger(static_cast<Ledger*>(memory));
}

// The outcome has a channel of its own, since it must reach a rank that is stuck.
struct Link {
  std::optional<Channel> calls;
  std::optional<Channel> outcome;
};

class Hub final : public ThreadRendezvous {
 public:
  Hub(const std::string& name, int ranks, Deadline deadline)
      : ThreadRendezvous(ranks), links_(ranks) {
    try {
      admit(name, deadline);
    } catch (const Error& error) {
      for (const Link& link : links_) {
        if (link.calls) link.calls->send({error.what()});
      }
      throw;
    }
    const Descriptor file(memfd_create("fenceline-ledger", MFD_CLOEXEC), "make shared memory");
    if (ftruncate(file.number(), sizeof(Ledger)) != 0) throw Error("cannot size shared memory");
    ledger_ = map_ledger(file);
    for (int rank = 1; rank < ranks; ++rank) {
      links_[rank].calls->send({""});
      links_[rank].calls->send(file);
      deputies_.emplace_back([this, rank] { act_for(rank); });
    }
  }

  Outcome await_end(std::chrono::seconds patience) override {
    Outcome outcome = ThreadRendezvous::await_end(patience);
    Message message{outcome.failure};
    for (const int rank : outcome.stuck) message.push_back(to_string(rank));
    for (const Link& link : links_) {
      if (link.outcome) link.outcome->send(message);
    }
    return outcome;
  }
  Ledger& ledger() override { return *ledger_; }
  bool spans_processes() const override { return true; }

 private:
  // The name is free again once it returns, which is before any rank can join a next world.
  void admit(const std::string& name, Deadline deadline) {
    const Listener listener(name);
    for (size_t left = 2 * (links_.size() - 1); left > 0; --left) {
      std::optional<Channel> channel = listener.accept(deadline);
      if (!channel)
        throw Error("these ranks have not joined the world: " + absent_ranks() + kIfAllRun);
      const Message hello = channel->receive();
      if (hello.size() != 3) throw Error("a rank has gone while the world was being set up");
      const std::string objection = objection_to(hello);
      channel->send({objection});
      if (!objection.empty()) throw Error(objection);
      seat_for(hello) = std::move(channel);
    }
  }

  // A hello has a rank, the number of ranks and the channel's purpose.
  std::optional<Channel>& seat_for(const Message& hello) {
    Link& link = links_.at(std::stoul(hello[0]));
    return hello[2] == "calls" ? link.calls : link.outcome;
  }

  std::string objection_to(const Message& hello) {
    if (const std::string ranks = to_string(links_.size()); hello[1] != ranks)
      return "rank " + hello[0] + " is one of " + hello[1] + ", and rank 0 of " + ranks;
    return seat_for(hello) ? "two processes say that they are rank " + hello[0] : "";
  }

  std::string absent_ranks() const {
    std::vector<int> ranks;
    for (int rank = 1; rank < std::ssize(links_); ++rank) {
      if (!links_[rank].outcome) ranks.push_back(rank);
    }
    return list_of(ranks);
  }

  Message answer(int rank, const Message& call) {
    try {
      Message bytes =
          arrive_and_wait(rank, {std::stoull(call.at(1)), call.at(2), call.at(3), call.at(4)})
              ->bytes;
      bytes.insert(bytes.begin(), "");
      return bytes;
    } catch (const Error& error) {
      return {error.what()};
    }
  }

  void act_for(int rank) {
    const Channel& channel = *links_[rank].calls;
    Message message = channel.receive();
    for (; !message.empty() && message[0] != "end"; message = channel.receive()) {
      if (message[0] == "leave") {
        leave(rank, message.at(1));
      } else {
        channel.send(answer(rank, message));
      }
    }
    if (message.empty()) leave(rank, "its process has ended");
    end(rank);
  }

  std::vector<Link> links_;
  SharedLedger ledger_;
  std::vector<std::jthread> deputies_;
};

class Spoke final : public Rendezvous {
 public:
  Spoke(const std::string& name, int rank, int ranks, Deadline deadline) : rank_(rank) {
    const std::string absent =
        "rank 0 has not started the world " + name + " on this machine, or has failed" + kIfAllRun;
    for (auto [channel, purpose] :
         {std::pair{&link_.calls, "calls"}, {&link_.outcome, "outcome"}}) {
      *channel = Channel::connect(name, deadline);
      if (!*channel) throw Error(absent);
      (*channel)->send({to_string(rank), to_string(ranks), purpose});
      take_answer(**channel);
    }
    take_answer(*link_.calls);
    ledger_ = map_ledger(link_.calls->receive_file());
  }

  std::shared_ptr<const Meeting> arrive_and_wait(int /*rank*/, Call call) override {
    link_.calls->send({"call", to_string(call.members), call.what, call.place, call.bytes});
    return std::make_shared<Meeting>(Meeting{take_answer(*link_.calls)});
  }
  void leave(int /*rank*/, const std::string& failure) override {
    link_.calls->send({"leave", failure});
  }
  void end(int /*rank*/) override {
    link_.calls->send({"end"});
    own_end_.end(0);
  }

  Outcome await_end(std::chrono::seconds patience) override {
    const Message message = link_.outcome->receive();
    if (message.empty()) {
      own_end_.leave(0, "its process has ended");
      Outcome outcome = own_end_.await_end(patience);
      if (!outcome.stuck.empty()) outcome.stuck = {rank_};
      return outcome;
    }
    Outcome outcome{message[0]};
    for (size_t i = 1; i < message.size(); ++i) outcome.stuck.push_back(std::stoi(message[i]));
    return outcome;
  }
  Ledger& ledger() override { return *ledger_; }
  bool spans_processes() const override { return true; }

 private:
  // Its first part is an error, or empty.
  static Message take_answer(const Channel& channel) {
    const Message answer = channel.receive();
    if (answer.empty()) throw Error("rank 0 failed: its process has ended");
    if (!answer[0].empty()) throw Error(answer[0]);
    return {answer.begin() + 1, answer.end()};
  }

  int rank_;
  Link link_;
  SharedLedger ledger_;
  ThreadRendezvous own_end_{1};  // What is left to wait for if rank 0 has gone.
};

}  // namespace

std::unique_ptr<Rendezvous> meet_processes(const std::string& name, int rank, int ranks,
                                           std::chrono::seconds patience) {
  const Deadline deadline = std::chrono::steady_clock::now() + patience;
  if (rank == 0) return std::make_unique<Hub>(name, ranks, deadline);
  return std::make_unique<Spoke>(name, rank, ranks, deadline);
}

}  // namespace fenceline::device::detail
