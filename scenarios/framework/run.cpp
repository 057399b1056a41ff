#include "run.h"

#include <chrono>
#include <cstdio>
#include <iomanip>
#include <sstream>

#include "../../device/backend/host.h"
#include "hardware.h"

namespace fenceline::scenario {

// As the host sees it, from when all ranks may start until all have finished.
void Run::time(size_t bytes, const std::function<void()>& enqueue) {
  const int calls = conditions().timed_calls;
  if (calls == 0) return;
  world.barrier();
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) enqueue();
  world.barrier();
  const std::chrono::duration<double> all = std::chrono::steady_clock::now() - start;
  const double each = all.count() / calls;
  if (world.rank().index() != 0) return;
  std::printf("%s%zu bytes a rank in %.1f us, %.2f GB/s\n", detail::kTimeMark, bytes, each * 1e6,
              static_cast<double>(bytes) / each * 1e-9);
}

void Run::compare(const std::string& name, size_t count,
                  const std::function<long double(size_t)>& result,
                  const std::function<Within(size_t)>& expected, device::Caller caller) {
  size_t wrong = 0;
  std::ostringstream first;
  for (size_t i = 0; i < count; ++i) {
    const long double got = result(i);
    const Within wanted = expected(i);
    if (wanted.admits(got) || wrong++ != 0) continue;
    first << std::setprecision(20) << name << "[" << i << "] is " << got << ", not "
          << wanted.value;
    if (wanted.bound != 0) first << std::setprecision(3) << " within " << wanted.bound;
  }
  compared_ += count;
  if (wrong == 0) return;
  first << "; " << wrong << " of " << count << " are wrong";
  const std::string rank = std::to_string(world.rank().index());
  device::detail::backend::note_failure(
      "wrong-result", ("a wrong result on rank " + rank + ": " + first.str()).c_str());
  throw device::Error(first.str() + " (" + device::detail::place_of(caller) + ")");
}

}  // namespace fenceline::scenario
