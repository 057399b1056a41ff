// Folders that cannot be written, disks that fill up, and checks that share a cache.
#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// Root may write anywhere, until it gives up that right.
Words without_privilege(Words command) {
  if (geteuid() == 0)
    command.insert(command.begin(),
                   {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"});
  return command;
}

TEST(Disks, AReadOnlyFolderCostsOnlyTheReplayFile) {
  const Workspace work;
  const fs::path folder =
      work.write("locked/demo.hip", read_text(source_path("scenarios/demo.hip"))).parent_path();
  fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
  const auto check = [&](const std::string& page) {
    return work.run(without_privilege({"env", "-C", folder, "FENCELINE_CACHE=cache",
                                       FENCELINE_PROGRAM, "check", "demo.hip", "--html", page}));
  };
  const Outcome refused = check("page.html");
  const Outcome checked = check("../page.html");
  fs::permissions(folder, fs::perms::owner_all);

  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--html: cannot write in"));
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, HasSubstr("no replay files"));
  EXPECT_THAT(checked.out,
              testing::AllOf(HasSubstr("error: race"), testing::Not(HasSubstr("Replay"))));
  EXPECT_THAT(work.read("page.html"), HasSubstr("<svg"));
}

// A limit on the size of files stands in for a disk that fills up part of the way through one.
Outcome run_with_room(const Workspace& work, int bytes, Words arguments) {
  arguments.insert(arguments.begin(), {"env", "--ignore-signal=XFSZ", "prlimit",
                                       "--fsize=" + std::to_string(bytes), FENCELINE_PROGRAM});
  return work.run(arguments);
}

TEST(Disks, AReportIsWholeOrNotWritten) {
  const Workspace work;
  work.write("out/page.html", "an earlier page");
  const Outcome outcome = run_with_room(
      work, 5000,
      {"run", "bug/missing-fence", "--html", "out/page.html", "--junit", "out/junit.xml"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, HasSubstr("1 error"));
  EXPECT_THAT(outcome.err, HasSubstr("page.html: File too large"));
  EXPECT_EQ(work.read("out/page.html"), "an earlier page");
  EXPECT_THAT(work.read("out/junit.xml"), testing::EndsWith("</testsuites>\n"));
  EXPECT_EQ(std::distance(fs::directory_iterator(work.path() / "out"), {}), 2);
}

TEST(Disks, NoRoomToPrintOrBuildIsAnError) {
  const Workspace work;
  const Outcome printing =
      work.run({"sh", "-c", "\"$0\" run bug/missing-fence >/dev/full", FENCELINE_PROGRAM});
  EXPECT_EQ(printing.status, 2);
  EXPECT_THAT(printing.err, HasSubstr("No space left"));
  const Outcome building = run_with_room(work, 200, {"check", source_path("scenarios/demo.hip")});
  EXPECT_EQ(building.status, 2);
  EXPECT_THAT(building.err, HasSubstr("cannot write"));
}

TEST(Disks, AReportFollowsALinkAndOutlivesAClosedPipe) {
  const Workspace work;
  const std::string name(250, 'n');
  fs::create_symlink(name, work.path() / "link");
  // Descriptor 3 is the pipe's only reader.
  const Outcome outcome = work.run(
      {"sh", "-c",
       "mkfifo pipe; exec 3<>pipe >pipe 3<&-; exec \"$0\" run bug/missing-fence --junit link",
       FENCELINE_PROGRAM});
  EXPECT_NE(outcome.status, 1);
  EXPECT_THAT(work.read(name), testing::EndsWith("</testsuites>\n"));
}

TEST(Disks, ChecksAtOnceShareACache) {
  const Workspace shared;
  shared.write("a.hip", "#include <stdio.h>\nint main() { puts(\"ran\"); }");
  const std::array<Workspace, 4> outputs;
  std::vector<int> processes;
  processes.reserve(outputs.size());
  for (const Workspace& output : outputs) {
    processes.push_back(output.start({"env", "-C", shared.path(), "FENCELINE_CACHE=cache",
                                      FENCELINE_PROGRAM, "check", "a.hip", "--schedules", "2"}));
  }
  for (size_t i = 0; i < outputs.size(); ++i)
    EXPECT_EQ(outputs[i].finish(processes[i]).out,
              "ran\nclean: no error in 2 schedules; no kernel ran\n");
  EXPECT_EQ(std::ranges::count(fs::directory_iterator(shared.path() / "cache"), false,
                               [](const fs::path& file) { return file.has_extension(); }),
            1);
}

}  // namespace
}  // namespace fenceline::test
