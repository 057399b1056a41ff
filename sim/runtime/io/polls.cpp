// Waiting for any of several descriptors. Time-outs are in virtual time.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>

#include <csignal>
#include <ranges>
#include <span>

#include "sim/runtime/io/channels.h"
#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/libc/real.h"
#include "sim/runtime/libc/syscall.h"

namespace fenceline {

namespace {

// `look` gives how many are ready.
int await_ready(const char* call, std::ranges::range auto&& descriptors, const timespec* time_out,
                const std::function<long()>& look) {
  const bool is_mixed = std::ranges::any_of(
      descriptors, [](int descriptor) { return descriptor >= 0 && !Channels::find(descriptor); });
  std::optional<Nanoseconds> deadline;
  if (time_out) deadline = current_machine()->scheduler().now() + duration_of(*time_out);
  const long ready = Channels::current()->repeat(call, nullptr, deadline, [&] {
    const long count = look();
    if (count == 0 && is_mixed && !time_out)
      Process::current()->refuse(std::string(call) +
                                 " on a pipe or a socket together with another kind of descriptor");
    return count == 0 ? -EAGAIN : count;
  });
  return ready == -EAGAIN ? 0 : static_cast<int>(with_errno(ready));
}

// That there is something to read says as much as reading it does.
void note_readable(int descriptor) {
  if (const Endpoint* endpoint = Channels::find(descriptor))
    endpoint->in->note_received(current_machine()->host(), endpoint->in->is_empty() ? 0 : 1, false);
}

// A wait for nothing but the world outside the run has to be a real one.
bool waits_outside(std::ranges::range auto&& descriptors) {
  return !Channels::current() ||
         (!std::ranges::empty(descriptors) && std::ranges::none_of(descriptors, Channels::find));
}

// The descriptors in an epoll set, each with the data that its events carry.
std::multimap<uint64_t, int> members_of(int set) {
  std::multimap<uint64_t, int> members;
  for (const std::string& line : facts_about(set, "tfd:"))
    members.emplace(std::stoull(line.substr(line.find("data:") + 5), nullptr, 16), std::stoi(line));
  return members;
}

timespec of_milliseconds(int time) { return {time / 1000, time % 1000 * 1'000'000L}; }

}  // namespace

}  // namespace fenceline

using namespace fenceline;

FENCELINE_EXPORT int ppoll(pollfd* list, nfds_t count, const timespec* time_out,
                           const sigset_t* signals) {
  const std::span all(list, count);
  const auto descriptors = all | std::views::transform(&pollfd::fd);
  if (waits_outside(descriptors)) {
    timespec left = time_out ? *time_out : timespec{};
    return static_cast<int>(with_errno(
        raw_syscall(SYS_ppoll, list, count, time_out ? &left : nullptr, signals, _NSIG / 8)));
  }
  const int ready = await_ready("poll", descriptors, time_out,
                                [&] { return raw_syscall(SYS_poll, list, count, 0); });
  for (const pollfd& one : all) {
    if ((one.revents & (POLLIN | POLLHUP)) != 0) note_readable(one.fd);
  }
  return ready;
}

FENCELINE_EXPORT int poll(pollfd* list, nfds_t count, int milliseconds) {
  const timespec time_out = of_milliseconds(milliseconds);
  return ppoll(list, count, milliseconds < 0 ? nullptr : &time_out, nullptr);
}

FENCELINE_EXPORT int __poll_chk(pollfd* list, nfds_t count, int milliseconds, size_t /*room*/) {
  return poll(list, count, milliseconds);
}

FENCELINE_EXPORT int pselect(int end, fd_set* reads, fd_set* writes, fd_set* errors,
                             const timespec* time_out, const sigset_t* signals) {
  if (!Channels::current())
    return FENCELINE_REAL(pselect)(end, reads, writes, errors, time_out, signals);
  const std::array sets{reads, writes, errors};
  std::array<fd_set, 3> asked{};
  std::vector<int> descriptors;
  for (size_t i = 0; i < sets.size(); ++i) {
    for (int descriptor = 0; sets[i] && descriptor < std::min(end, FD_SETSIZE); ++descriptor) {
      if (FD_ISSET(descriptor, sets[i])) FD_SET(descriptors.emplace_back(descriptor), &asked[i]);
    }
  }
  if (waits_outside(descriptors))
    return FENCELINE_REAL(pselect)(end, reads, writes, errors, time_out, signals);
  const int ready = await_ready("select", descriptors, time_out, [&] {
    for (size_t i = 0; i < sets.size(); ++i) {
      if (sets[i]) *sets[i] = asked[i];
    }
    timeval at_once{};
    return raw_syscall(SYS_select, end, reads, writes, errors, &at_once);
  });
  for (const int descriptor : descriptors) {
    if (reads && FD_ISSET(descriptor, reads)) note_readable(descriptor);
  }
  return ready;
}

FENCELINE_EXPORT int select(int end, fd_set* reads, fd_set* writes, fd_set* errors,
                            timeval* time_out) {
  const timespec time =
      time_out ? timespec{time_out->tv_sec, time_out->tv_usec * 1000} : timespec{};
  const int ready = pselect(end, reads, writes, errors, time_out ? &time : nullptr, nullptr);
  if (ready == 0 && time_out) *time_out = {};
  return ready;
}

// A descriptor that is added may be ready already.
FENCELINE_EXPORT int epoll_ctl(int set, int operation, int descriptor,
                               epoll_event* event) noexcept {
  if (Channels::find(descriptor)) Channels::current()->note_change(nullptr);
  return static_cast<int>(
      with_errno(raw_syscall(SYS_epoll_ctl, set, operation, descriptor, event)));
}

FENCELINE_EXPORT int epoll_pwait(int set, epoll_event* events, int room, int milliseconds,
                                 const sigset_t* signals) {
  const std::multimap<uint64_t, int> members = members_of(set);
  if (waits_outside(std::views::values(members)))
    return FENCELINE_REAL(epoll_pwait)(set, events, room, milliseconds, signals);
  const timespec time_out = of_milliseconds(milliseconds);
  const int ready =
      await_ready("epoll_wait", std::views::values(members), milliseconds < 0 ? nullptr : &time_out,
                  [&] { return raw_syscall(SYS_epoll_wait, set, events, room, 0); });
  // Another thread may have changed the set meanwhile.
  for (const auto& [data, descriptor] : members_of(set)) {
    if (std::any_of(events, events + std::max(ready, 0), [&](const epoll_event& event) {
          return event.data.u64 == data && (event.events & (EPOLLIN | EPOLLHUP)) != 0;
        }))
      note_readable(descriptor);
  }
  return ready;
}

FENCELINE_EXPORT int epoll_wait(int set, epoll_event* events, int room, int milliseconds) {
  return epoll_pwait(set, events, room, milliseconds, nullptr);
}
