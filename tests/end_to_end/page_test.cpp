// The page that --html writes, as Chromium shows it.
#include <gmock/gmock.h>

#include "tests/support/browser.h"

namespace fenceline::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

class Pages : public testing::Test {
 protected:
  // Also holds every page to what all must be: readable, and without anything that runs or loads.
  Page page_of(Words arguments, int status) const {
    arguments.insert(arguments.begin() + 1, {"--html", "page.html"});
    const Outcome outcome = work_.fenceline(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    Page page = open_page(work_, "page.html");
    EXPECT_THAT(
        page.elements,
        testing::IsSubsetOf(split_words(
            "html head meta title style body h1 h2 p span b i small br code pre section nav "
            "ol ul li a details summary figure svg g rect path circle text marker")));
    EXPECT_THAT(page.attributes, Each(Not(testing::AnyOf("src", testing::StartsWith("on")))));
    EXPECT_THAT(page.links, Each(testing::StartsWith("#")));
    EXPECT_FALSE(page.scrolls_sideways);
    for (const Picture& picture : page.pictures) {
      EXPECT_THAT(picture.collisions, IsEmpty());
      EXPECT_GT(picture.scale, 0.79);
    }
    return page;
  }

  Workspace work_;
};

TEST_F(Pages, ARaceHasItsLanesArrowsAndLines) {
  work_.write("scenarios/demo.hip", read_text(source_path("scenarios/demo.hip")));
  const Page page = page_of({"check", "scenarios/demo.hip"}, 1);
  EXPECT_THAT(page.text, AllOf(HasSubstr("1 error in 64 schedules"), HasSubstr("system scope")));
  EXPECT_THAT(page.marked_lines, IsSupersetOf({HasSubstr("inbox[i] = gpu * kItems + i;"),
                                               HasSubstr("result[i] = 2 * inbox[i];")}));
  ASSERT_EQ(page.pictures.size(), 1);
  const Picture& timeline = page.pictures[0];
  EXPECT_THAT(timeline.texts, IsSupersetOf({"GPU 0", "GPU 1", "block 0", "produce", "consume",
                                            "demo.hip:24", "demo.hip:45", "breaks here"}));
  EXPECT_EQ(timeline.shapes.at("access"), 2);
  EXPECT_EQ(timeline.shapes.at("seen"), 1);
  EXPECT_EQ(timeline.shapes.at("missing"), 1);
  EXPECT_EQ(timeline.dashed, 1);

  const std::string html = work_.read("page.html");
  const size_t start = html.find("<svg");
  EXPECT_EQ(html.substr(start, html.find("</figure>") - start) + "\n",
            read_text(source_path("docs/timeline.svg")))
      << "docs/timeline.svg is the <svg> of the demo's page";
}

TEST_F(Pages, ADeadlockOfEightGpusIsAGraph) {
  const Page page = page_of({"run", "bug/consumer-queued-first"}, 1);
  ASSERT_EQ(page.pictures.size(), 1);
  const Picture& graph = page.pictures[0];
  EXPECT_EQ(graph.title, "Wait-for graph");
  for (const char gpu : std::string("01234567")) {
    const std::string owner = std::string("GPU ") + gpu;
    EXPECT_THAT(graph.texts, IsSupersetOf({owner + ": consume", owner + ": produce"}));
  }
  EXPECT_EQ(graph.shapes.at("wait"), 8);
  EXPECT_EQ(graph.shapes.at("waits"), 3 * 8) << "host, producer, consumer and signal";
}

TEST_F(Pages, ACollectiveOfEightGpusQuotesItsKernels) {
  const Page page = page_of({"run", "bug/no-exit-barrier"}, 1);
  EXPECT_THAT(page.marked_lines, Contains(HasSubstr("Chunk::load")));
  EXPECT_THAT(page.text, HasSubstr("using Chunk = ")) << "a line near it";
  ASSERT_THAT(page.pictures, Not(IsEmpty()));
  EXPECT_EQ(page.pictures[0].shapes.at("access"), 2);
}

TEST_F(Pages, TextStaysText) {
  const std::string markup = "<img src=x onerror=f()>'&amp;{0}";
  const std::string file = "caf\u00e9 " + markup + ".hip";
  work_.write(file,
              "\xef\xbb\xbf#include <hip/hip_runtime.h>\r\n"
              "template <class T> __global__ void racy(T* word) {\r\n"
              "  *word = blockIdx.x; // </pre></svg><script>f()</script> \xff\x1b\r\n"
              "}\r\n"
              "int main() { int* word; (void)hipMalloc(&word, 4); racy<<<2, 1>>>(word); }\r\n");
  work_.write("known", "format 1\nkind=deadlock reason=\"" + markup + "\"");
  const Page page = page_of({"check", file, "--suppress", "known"}, 1);
  EXPECT_EQ(page.title, "Fenceline: " + file);
  EXPECT_THAT(page.text, AllOf(HasSubstr(file + ":3:"), HasSubstr("known:2 " + markup)));
  EXPECT_THAT(page.marked_lines, Contains(HasSubstr("</pre></svg><script>f()</script>")));
  ASSERT_EQ(page.pictures.size(), 1);
  EXPECT_THAT(page.pictures[0].texts, Contains(HasSubstr("'&amp;{0}.hip:3")));
}

TEST_F(Pages, ASignalThatOthersAddedToHasItsArrow) {
  work_.write("a.hip", R"(#include <hip/hip_runtime.h>
    __device__ int data, count;
    __global__ void arrive() {
      if (blockIdx.x == 0) data = 1;
      if (blockIdx.x < 3) atomicAdd(&count, 1);
      if (blockIdx.x < 3) return;
      while (__atomic_load_n(&count, __ATOMIC_ACQUIRE) != 3) {}
      data = 2;
    }
    int main() { arrive<<<4, 1>>>(); })");
  const Page page = page_of({"check", "a.hip", "--strategy", "in-order", "--schedules", "1"}, 1);
  ASSERT_EQ(page.pictures.size(), 1);
  EXPECT_EQ(page.pictures[0].shapes.at("seen"), 3)
      << "block 0 to 2, block 2 to 3, and block 0 to 3";
}

TEST_F(Pages, ACleanCheckSaysSo) {
  const Page page = page_of({"run", "quiet", "--gpus", "2", "--schedules", "3"}, 0);
  EXPECT_THAT(page.text, HasSubstr("no error in 3 schedules"));
  EXPECT_THAT(page.pictures, IsEmpty());
}

}  // namespace
}  // namespace fenceline::test
