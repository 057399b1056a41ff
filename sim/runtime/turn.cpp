#include "sim/runtime/turn.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/process.h"

namespace fenceline {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local int own_id = 0;
std::atomic<int> id_with_turn{0};

}  // namespace

void Turn::give() {
  id_with_turn = 0;
  given_ = 1;
  raw_syscall(SYS_futex, &given_, FUTEX_WAKE_PRIVATE, 1);
}

void Turn::await() {
  while (given_.exchange(0) == 0) raw_syscall(SYS_futex, &given_, FUTEX_WAIT_PRIVATE, 0, nullptr);
  take();
}

void Turn::take() {
  if (system_id_ == 0) system_id_ = own_id = static_cast<int>(raw_syscall(SYS_gettid));
  id_with_turn = system_id_;
}

bool Turn::is_callers() { return own_id != 0 && own_id == id_with_turn; }

int Turn::holder() { return id_with_turn; }

}  // namespace fenceline
