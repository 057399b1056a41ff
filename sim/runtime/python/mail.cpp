// Messages between Python's ranks, for what torch.distributed sends through the host.
#include "sim/model/synchronize.h"
#include "sim/runtime/messages/library_call.h"
#include "sim/runtime/processes/group.h"

namespace fenceline::python {
namespace {

struct Mailbox {
  std::deque<std::pair<std::string, VectorClock>> letters;
  std::vector<Task*> waiters;
};

Mailbox& mailbox(const LibraryCall& call, const char* address) {
  return call.process.group.state<std::map<std::string, Mailbox>>()[address];
}

}  // namespace

FENCELINE_EXPORT void fenceline_python_post(const char* address, const char* data, size_t size) {
  const LibraryCall call("a send", LibraryCall::Kind::kWork);
  Mailbox& box = mailbox(call, address);
  box.letters.emplace_back(std::string(data, size), release(call.host.thread()));
  call.machine.livelocks().note_progress();
  call.machine.note_progress();
  for (Task* waiter : box.waiters) waiter->wake();
}

// Hands the oldest letter to `take`. The thread then comes after its sender.
FENCELINE_EXPORT void fenceline_python_fetch(const char* address, const char* name,
                                             const char* note,
                                             void (*take)(const char* data, size_t size)) {
  const LibraryCall call(name, LibraryCall::Kind::kWork);
  Mailbox& box = mailbox(call, address);
  call.host.wait_until({.call = name,
                        .waiters = &box.waiters,
                        .note = std::make_shared<std::function<std::string()>>(
                            [text = std::string(note)] { return text; })},
                       [&] { return !box.letters.empty(); });
  call.touch();
  const auto [data, clock] = std::move(box.letters.front());
  box.letters.pop_front();
  acquire(call.host.thread(), clock);
  take(data.data(), data.size());
}

}  // namespace fenceline::python
