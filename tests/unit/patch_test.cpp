// Changes that findings ask for, as edits of source text.
#include "checkers/tool/fixes/patch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

namespace fenceline {
namespace {

Frame frame_at(const std::string& text, const std::string& words) {
  const size_t place = text.find(words);
  const size_t start = text.rfind('\n', place) + 1;
  return {.file = "a.hip",
          .text = words,
          .line = static_cast<uint32_t>(std::ranges::count(text.substr(0, place), '\n') + 1),
          .column = static_cast<uint32_t>(place - start + 1)};
}

Patch patch_of(const std::string& text, const std::vector<Change>& changes) {
  return {changes, [text](const std::string&) { return text; }};
}

// Empty if the change cannot be made. `inside` is the header's function that makes the atomic.
std::string strengthened(const std::string& text, const std::string& call, Change change,
                         const std::string& inside = "") {
  change.stack = {frame_at(text, call)};
  if (!inside.empty())
    change.stack.insert(change.stack.begin(), {.function = inside, .system = true});
  const Patch patch = patch_of(text, {change});
  return patch.empty() ? "" : patch.files_for_trial().at("a.hip");
}

Change barrier(Change::Type side, const std::string& text, const std::string& at,
               const std::string& other) {
  return {side, {frame_at(text, at)}, {frame_at(text, other)}};
}

TEST(Patch, ChangesOnlyTheArgumentsThatAreAskedFor) {
  EXPECT_EQ(strengthened("__hip_atomic_store(p, f(1, \",\"), kOrder, /* , */ kScope);", "__hip",
                         {.op = Op::kStore, .scope = Scope::kSystem}),
            "__hip_atomic_store(p, f(1, \",\"), kOrder, /* , */ __HIP_MEMORY_SCOPE_SYSTEM);");
  EXPECT_EQ(strengthened("__atomic_compare_exchange_n(p, &e, 1, false, 4,\n 0);", "__atomic",
                         {.op = Op::kCas, .failure_order = Order::kAcquire}),
            "__atomic_compare_exchange_n(p, &e, 1, false, 4,\n __ATOMIC_ACQUIRE);");
  EXPECT_EQ(strengthened("flag.load(std::memory_order_relaxed)", "load",
                         {.op = Op::kLoad, .order = Order::kAcquire}, "load"),
            "flag.load(std::memory_order_acquire)");
  EXPECT_EQ(strengthened("__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\");", "__builtin",
                         {.op = Op::kFence, .scope = Scope::kAgent}),
            "__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"agent\");");
}

TEST(Patch, RewritesFunctionsThatHaveNoSuchArgument) {
  EXPECT_EQ(strengthened("__threadfence();", "__thread",
                         {.op = Op::kFence, .scope = Scope::kSystem}, "fence"),
            "__threadfence_system();");
  EXPECT_EQ(strengthened("atomicAdd(p, 1);", "atomic", {.op = Op::kRmw, .scope = Scope::kSystem},
                         "atomicAdd"),
            "atomicAdd_system(p, 1);");
  EXPECT_EQ(strengthened("atomicExch(p, 0);", "atomic", {.op = Op::kRmw, .order = Order::kRelease},
                         "atomicExch"),
            "__hip_atomic_exchange(p, 0, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);");
}

TEST(Patch, IsEmptyUnlessItCanMakeTheWholeChange) {
  const Change both{.op = Op::kStore, .order = Order::kRelease, .scope = Scope::kSystem};
  EXPECT_EQ(strengthened("STORE(p, 1, __ATOMIC_RELAXED);", "STORE",
                         {.op = Op::kStore, .order = Order::kRelease}),
            "");
  EXPECT_EQ(
      strengthened("atomic_store<Order::kRelaxed, kMine>(p, 1);", "atomic", both, "atomic_store"),
      "");
  EXPECT_EQ(strengthened("__hip_atomic_store(p, 1, 0,", "__hip", both), "");
  EXPECT_EQ(strengthened("__hip_atomic_store(p, 1, ORDER_AND_SCOPE);", "__hip", both), "");
  EXPECT_TRUE(patch_of("edited since\n", {{.stack = {frame_at("__threadfence();", "__thread")},
                                           .op = Op::kFence,
                                           .scope = Scope::kSystem}})
                  .empty());
}

TEST(Patch, PutsABarrierOutsideTheBranchThatOnlyOneThreadTakes) {
  const std::string text =
      "void f() {\n  if (rank == 0) {\n    data[t] = 1;  // }\n    if (t == 1) idle();\n"
      "    else if (t == 0) {\n      signal();\n    }\n  }\n}\n";
  EXPECT_EQ(
      patch_of(text, {barrier(Change::Type::kBarrierBefore, text, "signal", "data")}).diff(),
      "--- a.hip\n+++ a.hip\n@@ -3,2 +3,3 @@\n     data[t] = 1;  // }\n+    __syncthreads();\n"
      "     if (t == 1) idle();\n");
  EXPECT_TRUE(
      patch_of(text, {barrier(Change::Type::kBarrierBefore, text, "signal", "idle")}).empty());
}

TEST(Patch, EndsEachIterationOfAStatementThatRacesWithItself) {
  const std::string text = "void f() {\n  for (;;) {\n    if (t) { s[t] = s[u]; }\n  }\n}\n";
  EXPECT_EQ(patch_of(text, {barrier(Change::Type::kBarrierBefore, text, "s[u]", "s[t]")}).diff(),
            "--- a.hip\n+++ a.hip\n@@ -3,2 +3,3 @@\n     if (t) { s[t] = s[u]; }\n"
            "+    __syncthreads();\n   }\n");
}

TEST(Patch, LeavesAPragmaWithItsLoop) {
  const std::string text = "void f() {\n  put();\n#pragma unroll\n  for (;;) get();\n}\n";
  EXPECT_EQ(
      patch_of(text, {barrier(Change::Type::kBarrierBefore, text, "get", "put")}).diff(),
      "--- a.hip\n+++ a.hip\n@@ -2,2 +2,3 @@\n   put();\n+  __syncthreads();\n #pragma unroll\n");
}

TEST(Patch, KeepsLineEndsTabsAndComments) {
  const std::string text = "void f() {\r\n\tdo { wait(); } while (no);  // Why.\r\n\tuse();\r\n}";
  const Patch patch = patch_of(text, {barrier(Change::Type::kBarrierAfter, text, "wait", "use")});
  EXPECT_EQ(patch.diff(),
            "--- a.hip\n+++ a.hip\n@@ -2,2 +2,3 @@\n \tdo { wait(); } while (no);  "
            "// Why.\r\n"
            "+\t__syncthreads();\r\n \tuse();\r\n");
  EXPECT_EQ(
      patch.files_for_trial().at("a.hip"),
      "void f() {\r\n\tdo { wait(); } while (no);  \t__syncthreads();// Why.\r\n\tuse();\r\n}");
}

}  // namespace
}  // namespace fenceline
