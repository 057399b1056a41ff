// The compact containers must behave as their plain counterparts do.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstring>

#include "sim/model/taint_map.h"
#include "sim/model/vector_clock.h"
#include "sim/model/written_bytes.h"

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

// Keys of every kind around two groups, of which only one kind may be dropped.
TEST(SharedMap, DropsExactlyWhatABarrierCovers) {
  const uint64_t group = clock_key::barrier(TimelineId{0}, GroupId{2});
  const auto families = rc::gen::element<uint64_t>(0, group, group + clock_key::kLastSlot + 1,
                                                   clock_key::kFirstPayload + group);
  const auto slots = rc::gen::element<uint64_t>(0, 1, 2, 512, 1024, 1025, clock_key::kLastSlot);
  EXPECT_TRUE(rc::check([&] {
    PlainMap all;
    std::array<TimeMap, 2> sides;
    for (int i = 0; i < 24; ++i) {
      const uint64_t key = *families + *slots;
      const Time time = *rc::gen::element<Time>(1, 2, 3, 4);
      sides[i % 2] = sides[i % 2].with(key, time);
      all[key] = std::max(all[key], time);
    }
    PlainMap expected = all;
    for (const uint64_t head : {group, group + clock_key::kLastSlot + 1}) {
      std::erase_if(expected, [&](const auto& entry) {
        return entry.first > head && entry.first < head + clock_key::kLastSlot &&
               entry.second <= all[head];
      });
    }
    RC_ASSERT(plain_from(TimeMap::join(sides[0], sides[1])) == expected);
  }));
}

TEST(SharedMap, JoinsAndErasesLikeAPlainMap) {
  // Few bits, high and low, so that keys often meet. None is a group's.
  const auto keys = rc::gen::map(rc::gen::arbitrary<uint64_t>(), [](uint64_t x) {
    return (x & 0x20) << 58 | (x & 0x18) << 34 | (x & 7);
  });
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

void expect_gaps(const WrittenBytes& compact, const std::string& plain,
                 std::pair<uint64_t, uint64_t> range) {
  const uint64_t end = range.second;
  uint64_t next = range.first;
  compact.for_each_gap(next, end - next, [&](uint64_t offset, uint64_t size) {
    RC_ASSERT(offset == plain.find('-', next));
    next = std::min(plain.find('w', offset), end);
    RC_ASSERT(offset + size == next);
  });
  RC_ASSERT(plain.find('-', next) >= end);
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
      if (*rc::gen::arbitrary<bool>()) {
        const uint64_t from = std::min(*edges, kSize - (end - first));
        const WrittenBytes other = compact;
        compact.copy(first, end - first, *rc::gen::arbitrary<bool>() ? compact : other, from);
        plain.replace(first, end - first, plain.substr(from, end - first));
      } else {
        const bool written = *rc::gen::arbitrary<bool>();
        compact.set(first, end - first, written);
        plain.replace(first, end - first, end - first, written ? 'w' : '-');
      }
      const uint64_t one = std::min(*edges, kSize - 1);
      RC_ASSERT(compact.all(one, 1) == (plain[one] == 'w'));
      RC_ASSERT(compact.is_complete() == (plain.find('-') == std::string::npos));
      expect_gaps(compact, plain, std::minmax({*edges, *edges}));
    }
  }));
}

TEST(TaintMap, AgreesWithBitsForEachByte) {
  alignas(4096) static std::array<uint8_t, 3 * 4096> memory{};
  const auto base = reinterpret_cast<uintptr_t>(memory.data());
  const auto places = rc::gen::element<uint64_t>(0, 3, 4, 4090, 4095, 4096, 4100, 8190, 8192);
  EXPECT_TRUE(rc::check([&] {
    TaintMap map;
    std::string plain(memory.size(), '\0');
    for (int step = 0; step < 6; ++step) {
      const auto [first, end] = std::minmax({*places, *places});
      const uint64_t size = *rc::gen::inRange<uint64_t>(1, 9);
      if (*rc::gen::arbitrary<bool>()) {
        const uint64_t bits = *rc::gen::element<uint64_t>(0, 1, 0xff00, UINT64_MAX);
        map.set(base + end, size, {bits, 1}, &memory[end]);
        std::memcpy(&plain[end], &bits, size);
      } else {
        map.clear(base + first, end - first);
        plain.replace(first, end - first, end - first, '\0');
      }
      const uint64_t place = *places;
      uint64_t bits = 0;
      std::memcpy(&bits, &plain[place], size);
      RC_ASSERT(map.get(base + place, size).bits == bits);
      RC_ASSERT(map.find(base + place, memory.size() - place) - base ==
                std::min(plain.find_first_not_of('\0', place), memory.size()));
    }
  }));
}

TEST(TaintMap, TakesBytesThatChangedUnseenForWritten) {
  alignas(8) std::array<uint32_t, 2> words{7, 7};
  const auto address = reinterpret_cast<uintptr_t>(words.data());
  TaintMap map;
  map.set(address, sizeof words, {UINT64_MAX, 1}, words.data());
  words[0] = 8;
  EXPECT_EQ(map.get(address, sizeof words).bits, uint64_t{UINT32_MAX} << 32);
}

}  // namespace
}  // namespace fenceline
