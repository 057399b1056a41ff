#include "checkers/tool/fixes/source_text.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace fenceline {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr size_t kNowhere = std::string::npos;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Where what has begun at `from` ends, if it does so at `last` and a backslash escapes that.
size_t end_of(const std::string& text, size_t from, char last) {
  for (size_t i = from; i < text.size(); ++i) {
    if (text[i] == last || text[i] == '\n') return i;
    if (text[i] == '\\') i += text.compare(i + 1, 2, "\r\n") == 0 ? 2 : 1;
  }
  return text.size();
}

std::string code_of(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto blank = [&](size_t from, size_t to) {
      text.replace(from, to - from, to - from, ' ');
      return to;
    };
    const bool is_digit_separator = i > 0 && is_word(text[i - 1]);
    if (text[i] == '#' || text.compare(i, 2, "//") == 0) {
      i = blank(i, end_of(text, i, '\n'));
    } else if (text.compare(i, 2, "/*") == 0) {
      i = blank(i, std::min(text.find("*/", i + 2), text.size() - 2) + 2) - 1;
    } else if (text[i] == '"' || (text[i] == '\'' && !is_digit_separator)) {
      i = blank(i + 1, end_of(text, i + 1, text[i]));
    }
  }
  return text;
}

}  // namespace

SourceText::SourceText(std::string file, std::string text)
    : file_(std::move(file)), text_(std::move(text)), code_(code_of(text_)), starts_{0} {
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || i + 1 == text_.size()) starts_.push_back(i + 1);
  }
}

std::string_view SourceText::line(uint32_t number) const {
  return (*this)[{starts_[number - 1], starts_[number]}];
}

std::optional<size_t> SourceText::find(const Frame& frame) const {
  if (frame.line == 0 || frame.line > lines() || frame.text.empty() || frame.column == 0)
    return std::nullopt;
  const std::string_view own = line(frame.line);
  if (own.find(frame.text) == kNowhere || frame.column > own.size()) return std::nullopt;
  return starts_[frame.line - 1] + frame.column - 1;
}

size_t SourceText::next_token(size_t from) const {
  return std::min(code_.find_first_not_of(kBlanks, from), code_.size());
}

size_t SourceText::closing_of(size_t opening) const {
  const char open = code_[opening];
  const char close = std::string_view(")]}>")[std::string_view("([{<").find(open)];
  size_t depth = 0;
  for (size_t i = opening; i < code_.size(); ++i) {
    if (code_[i] == open) ++depth;
    if (code_[i] == close && --depth == 0) return i;
  }
  return code_.size();
}

std::vector<SourceText::Span> SourceText::split(size_t opening, size_t closing) const {
  std::vector<Span> parts;
  size_t begin = next_token(opening + 1);
  for (size_t i = begin; i <= closing && begin < closing; ++i) {
    if (std::string_view("([{").find(code_[i]) != kNowhere) {
      i = closing_of(i);
    } else if (code_[i] == ',' || i == closing) {
      parts.push_back({begin, code_.find_last_not_of(kBlanks, i - 1) + 1});
      begin = next_token(i + 1);
    }
  }
  return parts;
}

std::optional<SourceText::Call> SourceText::call_at(size_t place) const {
  Call call{{place, place}};
  while (is_word(code_[call.name.end]) || code_[call.name.end] == ':') ++call.name.end;
  size_t opening = next_token(call.name.end);
  if (code_[opening] == '<') {
    const size_t closing = closing_of(opening);
    call.template_arguments = split(opening, closing);
    opening = next_token(closing + 1);
  }
  if (call.name.end == place || code_[opening] != '(') return std::nullopt;
  call.closing = closing_of(opening);
  call.arguments = split(opening, call.closing);
  return call.closing < code_.size() ? std::optional(call) : std::nullopt;
}

bool SourceText::has_word(size_t place, std::string_view word) const {
  return code_.compare(place, word.size(), word) == 0 && !is_word(code_[place + word.size()]);
}

// `last` is a semicolon or a closing brace, outside all brackets of the statement.
bool SourceText::ends_statement(size_t begin, size_t last) const {
  const size_t next = next_token(last + 1);
  if (has_word(next, "else")) return false;

  if (has_word(begin, "do") && has_word(next, "while") && code_[last] == '}') return false;
  return code_[last] == ';' || std::string_view(";,.()").find(code_[next]) == kNowhere;
}

// The opening brace of the innermost block that holds the two places.
size_t SourceText::block_around(size_t low, size_t high) const {
  size_t block = low;
  do {
    block = block == 0 ? kNowhere : code_.rfind('{', block - 1);
  } while (block != kNowhere && closing_of(block) < high);
  return block;
}

std::optional<SourceText::Span> SourceText::statement_in(size_t block, size_t place) const {
  if (block == kNowhere) return std::nullopt;
  const size_t end = closing_of(block);
  size_t begin = next_token(block + 1);
  for (size_t i = begin; i < end; ++i) {
    if (std::string_view("([{").find(code_[i]) != kNowhere) i = closing_of(i);
    if ((code_[i] != ';' && code_[i] != '}') || !ends_statement(begin, i)) continue;
    if (place <= i) return Span{with_pragmas(begin), i + 1};
    begin = next_token(i + 1);
  }
  return std::nullopt;
}

// A pragma above a loop is a part of it.
size_t SourceText::with_pragmas(size_t begin) const {
  return std::min(begin, text_.find("#pragma", end_of_code_before(begin)));
}

size_t SourceText::end_of_code_before(size_t place) const {
  return code_.find_last_not_of(kBlanks, place - 1) + 1;
}

std::optional<SourceText::Span> SourceText::statement_apart(size_t place, size_t other) const {
  const auto [low, high] = std::minmax(place, other);
  const std::optional<Span> found = statement_in(block_around(low, high), place);
  return found && found->begin <= other && other < found->end ? std::nullopt : found;
}

std::optional<SourceText::Span> SourceText::statement_in_loop(size_t place) const {
  for (size_t block = block_around(place, place); block != kNowhere;) {
    const size_t outer = block_around(block, block);
    const std::optional<Span> holder = statement_in(outer, block);
    const size_t first = holder ? next_token(holder->begin) : 0;
    if (holder && (has_word(first, "for") || has_word(first, "while") || has_word(first, "do")))
      return statement_in(block, place);
    block = outer;
  }
  return std::nullopt;
}

std::optional<Edit> SourceText::replace(Span span, std::string text) const {
  const auto number =
      static_cast<uint32_t>(std::ranges::upper_bound(starts_, span.begin) - starts_.begin());
  if (number > lines() || (*this)[span].find('\n') != kNowhere) return std::nullopt;
  return Edit{file_, number, std::string((*this)[{starts_[number - 1], span.begin}]),
              std::string((*this)[span]), std::move(text)};
}

}  // namespace fenceline
