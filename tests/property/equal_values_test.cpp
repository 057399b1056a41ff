// Two racing writes count as equal just if nothing has changed their bytes from the first one on.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "checkers/races/weak_accesses.h"
#include "tests/property/digits.h"

namespace fenceline::test {
namespace {

using Word = std::array<uint8_t, 8>;

TEST(EqualValues, AgreeWithAListOfAllWrites) {
  std::array<uint64_t, 2> races{};  // By whether they are equal.
  EXPECT_TRUE(rc::check([&] {
    ThreadRegistry registry;
    const KernelInfo kernel{.has_atomics = true};
    Group group(registry,
                registry.add_activity({.timeline = registry.add_timeline(), .kernel = &kernel}), 0,
                2 * kWaveSize, {});
    Word word{};
    const Region region{.base = reinterpret_cast<uintptr_t>(word.data()), .size = sizeof word};
    std::vector<Word> after;  // Each write has a site of its own, which is its place here.
    RaceDetector detector([&](const Access& access, const Race& race) {
      const auto bytes_of = [&](const Word& one) {
        return std::span(one).subspan(race.offset, race.size);
      };
      const bool is_equal = std::ranges::all_of(
          std::span(after).subspan(raw(race.earlier.where.site) - 1), [&](const Word& one) {
            return std::ranges::equal(bytes_of(one), bytes_of(after.back()));
          });
      RC_ASSERT(stores_equal_value(access, race) == is_equal);
      ++races[is_equal ? 1 : 0];
    });
    detector.create(region);
    const AtomicDetail atomic;
    for (const uint64_t instruction : *instructions(0.3)) {
      Digits digits(instruction);
      const auto size = digits.one_of<uint32_t>({8, 8, 8, 4, 4, 1});
      const uint64_t offset = digits.below(sizeof word / size) * size;
      Word& next = after.emplace_back(word);
      next[offset + digits.below(size)] += digits.one_of({0, 0, 1, -1});
      detector.check({.thread = {group, digits.one_of<uint32_t>({0, kWaveSize})},
                      .site = static_cast<SiteId>(after.size()),
                      .writes = true,
                      .region = &region,
                      .offset = offset,
                      .size = size,
                      .data = &next[offset],
                      .atomic = digits.below(3) == 0 ? &atomic : nullptr});
      word = next;
    }
  }));
  EXPECT_GT(races[0], 0);
  EXPECT_GT(races[1], 0);
}

}  // namespace
}  // namespace fenceline::test
