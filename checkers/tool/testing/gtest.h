// Assertions that check a function under many schedules, for GoogleTest and RapidCheck:
//
//   EXPECT_TRUE(is_clean(body));
//   RC_ASSERT(finds("race", body, {.gpus = 2}));
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>

#include "request.h"

extern "C" {
[[gnu::used, gnu::visibility("default")]] inline const int fenceline_is_test_program = 1;
void fenceline_check_body(const fenceline::testing::detail::Request* request);
void fenceline_on_failure(const char* cause, const char* what);
}

namespace fenceline::testing {

// True or false, with the report as its message.
class Result : public ::testing::AssertionResult {
 public:
  using AssertionResult::AssertionResult;
};

// RapidCheck calls this by name, and finds it only in the namespace of Result.
inline void showValue(const Result& result, std::ostream& out) { out << result.message(); }

namespace detail {

[[noreturn]] inline void fail(const std::string& why) {
  fenceline_on_failure("assertion", why.c_str());
  std::_Exit(EXIT_FAILURE);
}

// The first failure ends the schedule, before a rank that has given up can hang the others.
class BodyReporter : public ::testing::ScopedFakeTestPartResultReporter {
 public:
  BodyReporter() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  void ReportTestPartResult(const ::testing::TestPartResult& part) override {
    if (part.passed()) return;
    fail(std::string(part.file_name() ? part.file_name() : "") + ":" +
         std::to_string(part.line_number()) + ": " +
         (part.skipped() ? "a body cannot be skipped" : part.summary()));
  }
};

inline void run_body(const std::function<void()>& body) {
  try {
    const BodyReporter reporter;
    body();
  } catch (const std::exception& error) {
    fail(std::string("the body threw: ") + error.what());
  } catch (...) {
    fail("the body failed an RC_ASSERT, or threw something that is not a std::exception");
  }
}

inline Result check(const char* kind, const std::function<void()>& body, const Options& options) {
  struct Context {
    const char* kind;
    const std::function<void()>& body;
    Result result{false};
  } context{kind, body};
  const auto run = [](void* erased) { run_body(static_cast<Context*>(erased)->body); };
  const auto answer = [](void* erased, bool passed, const char* report) {
    Context& own = *static_cast<Context*>(erased);
    own.result = Result(passed);
    if (own.kind) own.result << "expected a finding of kind '" << own.kind << "'";
    own.result << "\n" << report;
  };
  const Request request{options, kind, &context, run, answer};
  fenceline_check_body(&request);
  return context.result;
}

}  // namespace detail

// Each schedule runs the body in a copy of this process, on fresh GPUs, so the body sees the test's
// variables and cannot change them. A check that is inconclusive is not clean.
inline Result is_clean(const std::function<void()>& body, const Options& options = {}) {
  return detail::check(nullptr, body, options);
}

// `kind` is one of a report's, such as "race" or "deadlock".
inline Result finds(const std::string& kind, const std::function<void()>& body,
                    const Options& options = {}) {
  return detail::check(kind.c_str(), body, options);
}

}  // namespace fenceline::testing
