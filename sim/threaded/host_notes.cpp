// What the device library's host side tells of: its heap, its ranks and their meetings.
#include "sim/threaded/host.h"

namespace fenceline::threaded {

void carve(void* start, size_t bytes) {
  Call call;
  call.monitor.memory.carve(address_of(start), bytes, call.where().site);
}

void uncarve(void* start) {
  Call call;
  call.monitor.memory.free(address_of(start), true, call.self().thread(), call.where().site);
}

void begin_rank() {
  Call call(true);
  if (call.host.ranks.empty()) call.host.meetings_over = 0;
  call.host.ranks.insert(&call.self());
  call.monitor.participants.insert(&call.self());
  acquire(call.self().thread(), release(call.host.threads.front().thread()));
}

void end_rank() {
  Call call;
  call.host.ended_ranks.join(release(call.self().thread()));
  call.host.ranks.erase(&call.self());
  call.monitor.participants.erase(&call.self());
  call.monitor.note_progress();
}

void begin_meeting() {
  Call call;
  HostThread& self = call.self();
  call.host.brought[++self.meetings].join(release(self.thread()));
  self.site = call.where().site;
  self.waits_in = "a collective call";
  self.waits_until = [&host = call.host, number = self.meetings] {
    return host.meetings_over >= number ||
           std::ranges::all_of(host.ranks,
                               [&](const HostThread* rank) { return rank->meetings >= number; });
  };
  call.monitor.note_progress();
}

void end_meeting() {
  Call call;
  HostThread& self = call.self();
  acquire(self.thread(), call.host.brought[self.meetings]);
  call.host.meetings_over = std::max(call.host.meetings_over, self.meetings);
  self.waits_until = nullptr;
}

void quiet_on_host() {
  Call call;
  complete_transfers(call.self().thread(), call.gpu().id);
}

void fail(const char* cause, const char* what) {
  Call call;
  if (!call.monitor.failure)
    call.monitor.failure = {.kind = Diagnostic::Kind::kProgramFailed,
                            .what = what,
                            .where = call.where(),
                            .cause = cause};
}

}  // namespace fenceline::threaded
