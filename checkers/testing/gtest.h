// Assertions that check a function under many schedules, for GoogleTest and RapidCheck:
//
//   EXPECT_TRUE(is_clean(body));
//   RC_ASSERT(finds("race", body, {.gpus = 2}));
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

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

// RapidCheck calls this by name.
inline void showValue(const Result& result, std::ostream& out) { out << result.message(); }

namespace detail {

// What the body's own assertions and exceptions say is wrong, or nothing.
inline std::string failure_in(const std::function<void()>& body) {
  ::testing::TestPartResultArray parts;
  try {
    using Reporter = ::testing::ScopedFakeTestPartResultReporter;
    const Reporter reporter(Reporter::INTERCEPT_ALL_THREADS, &parts);
    body();
  } catch (const std::exception& error) {
    return std::string("the body threw: ") + error.what();
  } catch (...) {
    return "the body failed an RC_ASSERT, or threw something that is not a std::exception";
  }
  for (int i = 0; i < parts.size(); ++i) {
    const ::testing::TestPartResult& part = parts.GetTestPartResult(i);
    if (part.passed()) continue;
    return ::testing::internal::FormatFileLocation(part.file_name(), part.line_number()) +
           (part.skipped() ? " a body cannot be skipped " : " ") + part.summary();
  }
  return {};
}

inline Result check(const char* kind, const std::function<void()>& body, const Options& options) {
  struct Context {
    const char* kind;
    const std::function<void()>& body;
    Result result{false};
  } context{kind, body};
  const auto run = [](void* erased) {
    const std::string failure = failure_in(static_cast<Context*>(erased)->body);
    if (!failure.empty()) fenceline_on_failure("assertion", failure.c_str());
    return failure.empty() ? 0 : 1;
  };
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
