// Assertions on invariants. The sanitize and debug presets evaluate them; others only compile them.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace fenceline {

#ifdef FENCELINE_ASSERTIONS
constexpr bool kAssertions = true;
#else
constexpr bool kAssertions = false;
#endif

// Not `assert`, whose failure the runtime takes for the checked program's.
[[noreturn]] inline void fail_assertion(const char* file, int line, const char* condition) {
  std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, condition);
  std::abort();
}

}  // namespace fenceline

#define FENCELINE_DCHECK(...)                 \
  (!::fenceline::kAssertions || (__VA_ARGS__) \
       ? static_cast<void>(0)                 \
       : ::fenceline::fail_assertion(__FILE__, __LINE__, #__VA_ARGS__))
