// A check compiles a source again exactly when the result could differ.
#include <sys/stat.h>

#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  // Without HIP's headers it compiles at once.
  void SetUp() override {
    workspace_.cache = workspace_.path() / "cache";
    workspace_.write("main.hip",
                     "#include <stdio.h>\n#include \"value.h\"\n#warning kept\n"
                     "int main() { printf(\"%d\", VALUE); }\n");
    workspace_.write("second/value.h", "#define VALUE 1\n");
  }

  // What the program prints.
  char value(const std::string& flags = "") const {
    const Outcome outcome =
        workspace_.check(split_words("main.hip -Ifirst -I second --schedules 1 " + flags));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_NE(outcome.err.find("warning: kept"), std::string::npos);
    return outcome.out.empty() ? '?' : outcome.out.front();
  }

  fs::path entry() const {
    for (const fs::path& file : fs::directory_iterator(workspace_.path() / "cache")) {
      if (!file.has_extension()) return file;
    }
    return {};
  }

  // Each compilation puts a new file in the entry's place.
  ino_t identity() const {
    struct stat status{};
    stat(entry().c_str(), &status);
    return status.st_ino;
  }

  Workspace workspace_;
};

TEST_F(Cache, IsUsedForTheSameText) {
  EXPECT_EQ(value(), '1');
  const ino_t first = identity();
  workspace_.write("second/value.h", "#define VALUE 1\n");
  EXPECT_EQ(value(), '1');
  EXPECT_EQ(identity(), first);
  workspace_.write("second/value.h", "#define VALUE 2\n");
  EXPECT_EQ(value(), '2');
  EXPECT_NE(identity(), first);
}

TEST_F(Cache, NoticesAChangeThatKeepsSizeAndTime) {
  EXPECT_EQ(value(), '1');
  const auto time = fs::last_write_time(workspace_.path() / "second/value.h");
  fs::last_write_time(workspace_.write("second/value.h", "#define VALUE 2\n"), time);
  EXPECT_EQ(value(), '2');
}

TEST_F(Cache, NoticesAHeaderThatHidesAnother) {
  EXPECT_EQ(value(), '1');
  workspace_.write("first/value.h", "#define VALUE 2\n");
  EXPECT_EQ(value(), '2');
  workspace_.write("value.h", "#define VALUE 3\n");
  EXPECT_EQ(value(), '3');
}

TEST_F(Cache, NoticesWhatClangTakesForASystemHeader) {
  workspace_.write("second/value.h", "#pragma GCC system_header\n#include \"inner.h\"\n");
  workspace_.write("second/inner.h", "#define VALUE 1\n");
  EXPECT_EQ(value(), '1');
  workspace_.write("second/inner.h", "#define VALUE 2\n");
  EXPECT_EQ(value(), '2');
}

TEST_F(Cache, NoticesFlagsAndTheSource) {
  workspace_.write("second/value.h", "");
  EXPECT_EQ(value("-DVALUE=4"), '4');
  EXPECT_EQ(value("-DVALUE=5"), '5');
  workspace_.write("main.hip", "#undef VALUE\n#define VALUE 6\n" + workspace_.read("main.hip"));
  EXPECT_EQ(value("-DVALUE=5"), '6');
}

TEST_F(Cache, NoticesAHeaderThatWasOnlyAskedFor) {
  workspace_.write(
      "second/value.h",
      "#if __has_include(<more.h>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n");
  EXPECT_EQ(value(), '1');
  workspace_.write("first/more.h", "");
  EXPECT_EQ(value(), '2');
}

TEST_F(Cache, MakesRoomByRemovingWhatIsOldest) {
  const fs::path large = workspace_.write("cache/llvmcache-large", "");
  fs::resize_file(large, uintmax_t{600} << 20);
  workspace_.succeed({"touch", "--date=2020-01-01", large});
  EXPECT_EQ(value(), '1');
  EXPECT_FALSE(fs::exists(large));
  EXPECT_TRUE(fs::exists(entry()));
}

TEST_F(Cache, SurvivesDamage) {
  EXPECT_EQ(value(), '1');
  const std::string whole = read_text(entry());
  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2), std::string(whole).replace(4, 4, "junk"),
        std::string(9, '\xff')}) {
    workspace_.write(entry(), damaged);
    EXPECT_EQ(value(), '1');
  }
  fs::remove_all(workspace_.path() / "cache");
  workspace_.write("cache", "not a folder");
  EXPECT_EQ(value(), '1');
}

}  // namespace
}  // namespace fenceline::test
