#include "checkers/tool/worker/interrupt.h"

#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace fenceline {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> signalled{false};
std::atomic<bool> out_of_time{false};
std::atomic<bool> in_overtime{false};

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { signalled = true; });
}

void interrupt_after(unsigned seconds) {
  std::signal(SIGALRM, [](int) { out_of_time = true; });
  // The runtime's own alarm would count virtual time.
  const itimerval once{{}, {static_cast<time_t>(seconds), 0}};
  setitimer(ITIMER_REAL, &once, nullptr);
}

bool has_time_limit() {
  itimerval left{};
  getitimer(ITIMER_REAL, &left);
  return timerisset(&left.it_value);
}

bool is_out_of_time() { return out_of_time; }

Overtime::Overtime() { in_overtime = true; }

Overtime::~Overtime() { in_overtime = false; }

bool interrupted() { return signalled || (out_of_time && !in_overtime); }

bool acknowledge_interrupt() { return signalled.exchange(false); }

}  // namespace fenceline
