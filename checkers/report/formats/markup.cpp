#include "checkers/report/formats/markup.h"

#include "checkers/report/formats/json.h"

namespace fenceline {
namespace {

constexpr const char* kEllipsis = "\u2026";
constexpr const char* kReplacement = "\ufffd";

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

size_t offset_of_character(std::string_view text, size_t index) {
  size_t offset = 0;
  for (size_t seen = 0; offset < text.size(); ++offset) {
    if (starts_character(text[offset]) && seen++ == index) break;
  }
  return offset;
}

std::string as_valid_utf8(std::string_view text) { return Json::parse(to_text(text)); }

}  // namespace

// XML cannot hold controls, U+FFFE or U+FFFF, even as references.
std::string Markup::safe(std::string_view text) {
  std::string escaped;
  for (const char c : as_valid_utf8(text)) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{c});
    } else if (c >= 0 && c < ' ' && c != '\n' && c != '\t') {
      escaped += kReplacement;
    } else {
      escaped += c;
    }
    if (escaped.ends_with("\xef\xbf\xbe") || escaped.ends_with("\xef\xbf\xbf"))
      escaped.replace(escaped.size() - 3, 3, kReplacement);
  }
  return escaped;
}

size_t length_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string cut_end(std::string_view text, size_t most) {
  if (length_of(text) <= most) return std::string(text);
  return std::string(text.substr(0, offset_of_character(text, most - 1))) + kEllipsis;
}

std::string cut_start(std::string_view text, size_t most) {
  const size_t length = length_of(text);
  if (length <= most) return std::string(text);
  return kEllipsis + std::string(text.substr(offset_of_character(text, length - most + 1)));
}

}  // namespace fenceline
