// Two racing writes count as equal just if nothing has changed the word from the first one on.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "checkers/races/weak_accesses.h"
#include "tests/property/digits.h"

namespace fenceline::test {
namespace {

TEST(EqualValues, AgreeWithAListOfAllWrites) {
  std::array<uint64_t, 2> races{};  // By whether they are equal.
  EXPECT_TRUE(rc::check([&] {
    ThreadRegistry registry;
    const KernelInfo kernel{.has_atomics = true};
    Group group(registry,
                registry.add_activity({.timeline = registry.add_timeline(), .kernel = &kernel}), 0,
                2 * kWaveSize, {});
    uint32_t word = 0;
    const Region region{.base = reinterpret_cast<uintptr_t>(&word), .size = sizeof word};
    std::vector<uint32_t> values;  // Each write has a site of its own, which is its place here.
    RaceDetector detector([&](const Access& access, const Race& race) {
      const bool is_equal =
          std::ranges::all_of(std::span(values).subspan(raw(race.earlier.where.site) - 1),
                              [&](uint32_t one) { return one == values.back(); });
      RC_ASSERT(stores_equal_value(access, race) == is_equal);
      ++races[is_equal ? 1 : 0];
    });
    detector.create(region);
    const AtomicDetail atomic;
    for (const uint64_t instruction : *instructions(0.3)) {
      Digits digits(instruction);
      const uint32_t value = values.emplace_back(digits.one_of({word, word, word + 1, word - 1}));
      detector.check({.thread = {group, digits.one_of<uint32_t>({0, kWaveSize})},
                      .site = static_cast<SiteId>(values.size()),
                      .writes = true,
                      .region = &region,
                      .size = sizeof word,
                      .data = &value,
                      .atomic = digits.below(3) == 0 ? &atomic : nullptr});
      word = value;
    }
  }));
  EXPECT_GT(races[0], 0);
  EXPECT_GT(races[1], 0);
}

}  // namespace
}  // namespace fenceline::test
