// What the rocm backend builds. None of it is run on a GPU here.
#include <gmock/gmock.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kBin = FENCELINE_BUILD_DIR "/rocm/bin/";

std::string assembly_of(const std::string& kernel) {
  static const std::string kAll =
      Workspace()
          .run({kBin + "fenceline-hipcc", "--offload-arch=gfx942", "--cuda-device-only", "-S", "-o",
                "-", source_path("tests/rocm/signals.hip")})
          .out;
  const size_t start = kAll.find("\n" + kernel + ":");
  if (start == std::string::npos) throw std::runtime_error("no assembly for " + kernel);
  return kAll.substr(start, kAll.find(".Lfunc_end", start) - start);
}

// Each of these on a line of its own, in this order.
auto has_in_order(const Words& instructions) {
  std::string pattern;
  for (const std::string& instruction : instructions) pattern += ".*\t" + instruction + "\n";
  return ContainsRegex(pattern);
}

const std::string kOperands = " [^\n]*";
const std::string kWait = "s_waitcnt vmcnt\\(0\\)[^\n]*";

TEST(Assembly, ASignalWritesBackAtSystemScopeAfterItsData) {
  EXPECT_THAT(assembly_of("put_signal"),
              has_in_order({"[a-z]+_store_dwordx4" + kOperands, "s_barrier", "buffer_wbl2 sc0 sc1",
                            kWait, "[a-z]+_store_dwordx2" + kOperands + "sc0 sc1"}));
  EXPECT_THAT(
      assembly_of("add_signal"),
      has_in_order({"buffer_wbl2 sc0 sc1", kWait, "[a-z]+_atomic_add_x2" + kOperands + "sc1"}));
}

TEST(Assembly, AFenceWaitsForItsWriteBack) {
  EXPECT_THAT(
      assembly_of("fence_then_flag"),
      has_in_order({"buffer_wbl2 sc0 sc1", kWait, "[a-z]+_store_dword" + kOperands + "sc0 sc1"}));
}

TEST(Assembly, AWaitInvalidatesAtSystemScopeBeforeTheData) {
  EXPECT_THAT(
      assembly_of("wait_then_read"),
      has_in_order({"[a-z]+_load_dwordx2" + kOperands + "sc0 sc1", kWait, "buffer_inv sc0 sc1"}));
}

TEST(Assembly, AWaitLeavesTheCachesAloneUntilItEnds) {
  const std::string code = assembly_of("wait_then_read");
  const size_t invalidation = code.find("buffer_inv");
  ASSERT_NE(invalidation, code.npos);
  EXPECT_EQ(invalidation, code.rfind("buffer_inv"));
  const size_t block = code.rfind("\n.LBB", invalidation);
  EXPECT_THAT(code.substr(block, invalidation - block), Not(HasSubstr("in Loop"))) << code;
  EXPECT_THAT(code.substr(block, invalidation - block), Not(HasSubstr("Loop Header"))) << code;
}

TEST(Assembly, AtomicsMayBeToFineGrainedMemoryOfAnotherGpu) {
  const std::string code =
      Workspace()
          .succeed({kBin + "fenceline-hipcc", "--offload-arch=gfx90a", "--cuda-device-only", "-S",
                    "-emit-llvm", "-o", "-", source_path("tests/rocm/signals.hip")})
          .out;
  EXPECT_THAT(code, HasSubstr("atomicrmw"));
  EXPECT_THAT(code, Not(HasSubstr("amdgpu.no.fine.grained.memory")));
  EXPECT_THAT(code, Not(HasSubstr("amdgpu.no.remote.memory")));
}

TEST(Assembly, TheLibraryBuildsForMi355xAndRdna) {
  Workspace().succeed({kBin + "fenceline-hipcc", "--offload-arch=gfx950,gfx1100,gfx1201",
                       "--cuda-device-only", "-c", source_path("tests/rocm/signals.hip")});
}

TEST(Assembly, AtomicsHaveSystemScopeUnlessToldOtherwise) {
  EXPECT_THAT(assembly_of("default_atomic"),
              has_in_order({"buffer_wbl2 sc0 sc1", "buffer_inv sc0 sc1"}));
  EXPECT_THAT(assembly_of("narrow_atomic"),
              has_in_order({"buffer_wbl2 sc1", kWait, "buffer_inv sc1"}));
  EXPECT_THAT(assembly_of("narrow_atomic"), Not(HasSubstr("sc0 sc1")));
}

TEST(Assembly, TilesMoveSixteenBytesAtATimeAndFlushNothing) {
  EXPECT_THAT(assembly_of("put_tile"), has_in_order({"[a-z]+_load_dwordx4" + kOperands,
                                                     "[a-z]+_store_dwordx4" + kOperands}));
  EXPECT_THAT(assembly_of("put_tile"), Not(HasSubstr("buffer_")));
}

TEST(Executable, HoldsEveryScenario) {
  const std::string program = kBin + "fenceline-scenarios";
  EXPECT_NE(read_text(program).find("amdgcn-amd-amdhsa--gfx942"), std::string::npos);
  EXPECT_EQ(Workspace().run({program, "--names"}).out,
            Workspace().fenceline({"list", "--names"}).out);
}

TEST(Executable, APrebuiltLibraryLoadsAndOnlyItsMachineCodeIsRefused) {
  const Workspace work;
  work.succeed({kBin + "fenceline-hipcc", "--offload-arch=gfx942", "-shared", "-fPIC",
                source_path("tests/rocm/prebuilt.hip"), "-o", "libprebuilt.so"});
  const std::string program = work.build(source_path("tests/rocm/uses_prebuilt.hip"),
                                         {work.path() / "libprebuilt.so", "-lhsa-runtime64"});
  EXPECT_EQ(work.check({program, "--", "allocate"}).status, 0);
  for (const auto& [use, refusal] : {std::pair{"launch", "machine code"},
                                     {"texture", "hipDestroyTextureObject"},
                                     {"hsa", "hsa_queue_destroy"}}) {
    const Outcome outcome = work.check({program, "--", use});
    EXPECT_EQ(outcome.status, 3) << outcome.out;
    EXPECT_THAT(outcome.out, HasSubstr(refusal));
  }
}

TEST(Executable, SaysThatThereIsNoGpu) {
  const Outcome outcome = Workspace().run(
      {"env", "HIP_VISIBLE_DEVICES=-1", kBin + "fenceline-scenarios", "put-signal"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no GPU was found"));

  const Outcome all =
      Workspace().run({"env", "HIP_VISIBLE_DEVICES=-1", kBin + "fenceline-scenarios", "--hardware",
                       "--json", "report.json"});
  EXPECT_EQ(all.status, 3);
  ASSERT_EQ(all.report["findings"].size(), 1);
  EXPECT_EQ(all.report["findings"][0]["cause"], "no-gpu");
}

}  // namespace
}  // namespace fenceline::test
