#include "json.h"

#include <algorithm>
#include <array>
#include <cstdio>

namespace fenceline::scenario::detail {
namespace {

// How many bytes the UTF-8 character at the start has, or 0 if it is not one.
size_t character_size(std::string_view text) {
  const auto byte = [&](size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  if (byte(0) < 0x80) return 1;
  if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
  const size_t size = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  for (size_t i = 1; i < size; ++i) {
    if (byte(i) >> 6 != 2) return 0;
  }
  const unsigned start = byte(0) << 8 | byte(1);
  const bool reserved = (start >= 0xe000 && start < 0xe0a0) ||
                        (start >= 0xeda0 && start < 0xee00) ||
                        (start >= 0xf000 && start < 0xf090) || start >= 0xf490;
  return reserved ? 0 : size;
}

}  // namespace

std::string as_json(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const size_t size = character_size(text);
    const auto first = static_cast<unsigned char>(text[0]);
    if (size == 0 || first < ' ' || first == '"' || first == '\\') {
      std::array<char, 7> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", size == 0 ? 0xfffdU : first);
      json += escape.data();
    } else {
      json += text.substr(0, size);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return json + "\"";
}

}  // namespace fenceline::scenario::detail
