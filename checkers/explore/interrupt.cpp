#include "checkers/explore/interrupt.h"

#include <atomic>
#include <csignal>

namespace fenceline {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> signalled{false};

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { signalled = true; });
}

bool interrupted() { return signalled; }

bool acknowledge_interrupt() { return signalled.exchange(false); }

}  // namespace fenceline
