#include "sim/runtime/turn.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <cerrno>
#include <ctime>

#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {

namespace {

[[gnu::tls_model("initial-exec")]] thread_local Turn* own_turn = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local int own_id = 0;
std::atomic<int> id_with_turn{0};

}  // namespace

void Turn::give(Errand errand) {
  errand_ = errand;
  const int operation = is_shared_ ? FUTEX_WAKE : FUTEX_WAKE_PRIVATE;
  id_with_turn = 0;
  if (is_shared_) process_->group.hand_to(*process_);
  state_ = kGiven;
  raw_syscall(SYS_futex, &state_, operation, 1);
}

// The first thread of the first process wakes now and then, in case the turn has died with another.
void Turn::sleep_until_given() {
  constexpr timespec kBetweenLooks{0, 100'000'000};
  for (uint32_t state = 0; (state = state_) != kGiven;) {
    const bool watches = state == kWaitingShared && process_->watches_others(*this);
    const long result =
        raw_syscall(SYS_futex, &state_, state == kWaitingShared ? FUTEX_WAIT : FUTEX_WAIT_PRIVATE,
                    state, watches ? &kBetweenLooks : nullptr);
    if (result != -ETIMEDOUT || !process_->group.has_lost_turn()) continue;
    take();
    process_->group.recover(*process_);
  }
}

void Turn::await() {
  while (true) {
    sleep_until_given();
    state_ = is_shared_ ? kWaitingShared : kWaiting;
    if (is_shared_) process_->group.arrive_in(*process_);
    take();
    const Errand errand = std::exchange(errand_, {});
    if (!errand.run) return;
    errand.run(errand.argument);
  }
}

void Turn::take() {
  if (std::exchange(own_turn, this) != this) own_id = static_cast<int>(raw_syscall(SYS_gettid));
  id_with_turn = own_id;
}

// A thread that sleeps on the old state wakes, and one that is about to does not fall asleep.
void Turn::share() {
  is_shared_ = true;
  state_ = kWaitingShared;
  raw_syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
}

Turn& Turn::own() { return *own_turn; }

void Turn::forget() {
  own_turn = nullptr;
  id_with_turn = own_id = 0;
}

bool Turn::is_callers() { return own_id != 0 && own_id == id_with_turn; }

int Turn::holder() { return id_with_turn; }

}  // namespace fenceline
