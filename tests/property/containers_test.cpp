// The compact containers must behave as their plain counterparts do.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "checkers/written_bytes.h"
#include "sim/model/clock.h"

namespace fenceline {
namespace {

using PlainMap = std::map<uint64_t, Time>;

TimeMap shared_from(const PlainMap& plain) {
  TimeMap map;
  for (const auto& [key, time] : plain) map = map.with(key, time);
  return map;
}

PlainMap plain_from(const TimeMap& map) {
  PlainMap plain;
  map.for_each(0, UINT64_MAX, [&](uint64_t key, Time time) { plain[key] = time; });
  return plain;
}

TEST(SharedMap, JoinsAndErasesLikeAPlainMap) {
  // Few bits, high and low, so that keys often meet.
  const auto keys = rc::gen::map(rc::gen::arbitrary<uint64_t>(),
                                 [](uint64_t x) { return std::rotr(x & 0x3f, 3); });
  const auto maps = rc::gen::scale(
      0.2, rc::gen::container<PlainMap>(rc::gen::resize(100, keys), rc::gen::arbitrary<Time>()));
  EXPECT_TRUE(rc::check([&] {
    const PlainMap a = *maps;
    PlainMap expected = *maps;
    const TimeMap first = shared_from(a);
    const TimeMap joined = TimeMap::join(first, shared_from(expected));
    for (const auto& [key, time] : a) expected[key] = std::max(expected[key], time);
    RC_ASSERT(plain_from(joined) == expected);
    RC_ASSERT(plain_from(first) == a);
    RC_ASSERT((TimeMap::join(first, joined) == joined));

    const uint64_t low = *keys;
    const uint64_t high = std::max(low, *keys);
    RC_ASSERT(time_at(joined, low) == (expected.contains(low) ? expected[low] : 0));
    expected.erase(expected.lower_bound(low), expected.upper_bound(high));
    RC_ASSERT(plain_from(joined.without(low, high)) == expected);
  }));
}

TEST(WrittenBytes, AgreesWithAFlagForEachByte) {
  constexpr uint64_t kSize = 65536 + 70;
  const auto edges =
      rc::gen::element<uint64_t>(0, 1, 63, 64, 65, 200, 65535, 65536, 65537, 65600, kSize);
  EXPECT_TRUE(rc::check([&](bool initially) {
    WrittenBytes compact(kSize, initially);
    std::string plain(kSize, initially ? 'w' : '-');
    for (int step = 0; step < 8; ++step) {
      const auto [first, end] = std::minmax({*edges, *edges});
      if (first == end) continue;
      RC_ASSERT(compact.all(first, end - first) == (plain.find('-', first) >= end));
      const bool written = *rc::gen::arbitrary<bool>();
      compact.set(first, end - first, written);
      plain.replace(first, end - first, end - first, written ? 'w' : '-');
      RC_ASSERT(compact.is_complete() == (plain.find('-') == std::string::npos));
    }
  }));
}

}  // namespace
}  // namespace fenceline
