// Structures as bytes.
#include "sim/support/packing.h"

#include <gtest/gtest.h>

#include "checkers/tool/worker/protocol.h"

namespace fenceline {
namespace {

struct Three {
  int number;
  std::string text;
  std::optional<int> maybe;
};

static_assert(packing::AllFieldsOf<Three, int, std::string, std::optional<int>>);
static_assert(!packing::AllFieldsOf<Three, int, std::string>, "the last is left out");
static_assert(!packing::AllFieldsOf<Three, int, std::optional<int>>, "one in the middle is");
static_assert(!packing::AllFieldsOf<Three, int, int, std::optional<int>>, "one is listed twice");

TEST(Packing, AResultArrivesWhole) {
  const FindingKey key = FindingKey::between(Kind::kRace, {{"a.hip", 3}}, {}, {});
  const RunResult sent{
      .findings = {{.locations = {{.role = "read", .actor = Actor{.block = {1, 2}}}},
                    .key = key,
                    .follows = key}},
      .coverage = {{"a.hip:3", true}}};
  std::vector<uint8_t> bytes = encode(sent);
  const RunResult received = decode_result(bytes);
  EXPECT_EQ(received.findings.at(0).follows, key);
  EXPECT_EQ(received.findings[0].locations.at(0).actor.value().block,
            (std::vector<uint32_t>{1, 2}));
  EXPECT_EQ(received.coverage, sent.coverage);
  bytes.pop_back();
  EXPECT_THROW(decode_result(bytes), std::length_error);
}

}  // namespace
}  // namespace fenceline
