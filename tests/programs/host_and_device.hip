// What must not cross between the host and a kernel, and what the scheduler does not control.
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <cfenv>
#include <thread>

#include "cases.h"

using Operation = int (*)(int);
__host__ __device__ int doubled(int x) { return 2 * x; }
__device__ Operation operations[] = {doubled};

void call_in_kernel(Operation operation) {
  launch(0, 1, 1, [=] __device__ { assert(operation(2) == 4); });
}

CASE(address_comes_from_a_device_table, "clean") {
  Operation operation = nullptr;
  (void)hipMemcpyFromSymbol(&operation, operations, sizeof operation);
  call_in_kernel(operation);
}

CASE(address_is_taken_by_a_kernel, "clean") {
  auto* slot = zeros<Operation>();
  launch(0, 1, 1, [=] __device__ { *slot = doubled; });
  launch(0, 1, 1, [=] __device__ { assert((*slot)(2) == 4); });
}

CASE(host_lambda_is_called, "invalid-access/host-function") {
  call_in_kernel([](int x) { return 2 * x; });
}
CASE(null_is_called, "invalid-access/null-pointer") { call_in_kernel(nullptr); }

CASE(host_fills_the_device_table, "invalid-access/host-function") {
  const Operation operation = doubled;
  (void)hipMemcpyToSymbol(operations, &operation, sizeof operation);
  launch(0, 1, 1,
         [=] __device__ { assert(operations[0](2) == 4); });  // <- host_fills_the_device_table
}

// The operands come from memory, so that no compiler works the results out.
void expect_default_arithmetic() {
  float* values = zeros<float>(4);
  const float operands[] = {1, 1e-10F, 1e-38F, 0};
  (void)hipMemcpy(values, operands, sizeof operands, hipMemcpyHostToDevice);
  launch(0, 1, 1, [=] __device__ {
    assert(values[0] - values[1] == 1 && values[0] + values[1] == 1);
    assert(__float_as_uint(values[2] / 4) != 0 && isinf(values[0] / values[3]));
  });
  finish_all();
}

CASE(host_rounds_down, "clean") {
  std::fesetround(FE_DOWNWARD);
  expect_default_arithmetic();
  assert(std::fegetround() == FE_DOWNWARD);
}

CASE(host_traps, "clean") {
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO | FE_UNDERFLOW);
  expect_default_arithmetic();
  assert(std::fetestexcept(FE_DIVBYZERO) == 0);
}

CASE(host_thread_flushes_to_zero, "clean") {
  std::thread([] {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    expect_default_arithmetic();
  }).join();
}

int* pinned_flag(unsigned flags) {
  int* flag = nullptr;
  (void)hipHostMalloc(&flag, sizeof(int), flags);
  *flag = 0;
  return flag;
}

void host_polls(unsigned flags) {
  int* flag = pinned_flag(flags);
  launch(0, 1, 1, [=] __device__ { post(flag); });
  await(flag);
}
CASE(host_polls_coherent_memory, "clean") { host_polls(hipHostMallocCoherent); }
CASE(host_polls_non_coherent_memory, "coarse-grained-signal/with-host") {
  host_polls(hipHostMallocNonCoherent);
}

void kernel_polls(bool set_before) {
  int* flag = pinned_flag(hipHostMallocNonCoherent);
  if (set_before) post(flag);
  launch(0, 1, 1, [=] __device__ { await(flag); });
  if (!set_before) post(flag);
}
CASE(flag_is_set_before_the_launch, "clean") { kernel_polls(true); }
CASE(flag_is_set_during_the_kernel, "coarse-grained-signal/with-host") { kernel_polls(false); }

__device__ int stop_flag;
CASE(host_sets_a_device_variable, "coarse-grained-signal/with-host") {
  void* flag = nullptr;
  (void)hipGetSymbolAddress(&flag, stop_flag);
  launch(0, 1, 1, [] __device__ { await(&stop_flag); });
  post(static_cast<int*>(flag));
}

CASE(spawned_process, "unsupported") {
  char name[] = "true";
  char* arguments[] = {name, nullptr};
  posix_spawnp(nullptr, name, nullptr, nullptr, arguments, environ);  // <- spawned_process
}

CASE(shell_command, "unsupported") { assert(std::system("true") == 0); }
CASE(pipe_from_a_command, "unsupported") { pclose(popen("true", "r")); }
CASE(raw_fork, "unsupported") { syscall(SYS_fork); }
