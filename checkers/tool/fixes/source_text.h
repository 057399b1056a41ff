// Enough of C++'s structure to find a call's arguments and a block's statements.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "checkers/report/change.h"

namespace fenceline {

class SourceText {
 public:
  struct Span {
    size_t begin = 0;
    size_t end = 0;
  };

  struct Call {
    Span name;
    std::vector<Span> template_arguments;
    std::vector<Span> arguments;
    size_t closing = 0;  // Its parenthesis.
  };

  SourceText(std::string file, std::string text);

  const std::string& text() const { return text_; }
  std::string_view operator[](Span span) const {
    return std::string_view(text_).substr(span.begin, span.end - span.begin);
  }
  // From 1, with its end.
  std::string_view line(uint32_t number) const;
  size_t lines() const { return starts_.size() - 1; }

  // Empty if the file no longer has the frame's line.
  std::optional<size_t> find(const Frame& frame) const;
  std::optional<Call> call_at(size_t place) const;
  // The statement that holds `place`, in the innermost block that holds `other` too. Empty if that
  // statement holds both.
  std::optional<Span> statement_apart(size_t place, size_t other) const;
  // The statement that holds `place`, in the braces of the innermost loop around it.
  std::optional<Span> statement_in_loop(size_t place) const;
  size_t end_of_code_before(size_t place) const;
  // Empty if the span is on more than one line.
  std::optional<Edit> replace(Span span, std::string text) const;

 private:
  size_t next_token(size_t from) const;
  size_t closing_of(size_t opening) const;
  std::vector<Span> split(size_t opening, size_t closing) const;
  bool has_word(size_t place, std::string_view word) const;
  bool ends_statement(size_t begin, size_t last) const;
  size_t block_around(size_t low, size_t high) const;
  std::optional<Span> statement_in(size_t block, size_t place) const;
  size_t with_pragmas(size_t begin) const;

  std::string file_;
  std::string text_;
  std::string code_;  // The text with blanks for comments, directives and what stands in quotes.
  std::vector<size_t> starts_;  // Of the lines, and the end.
};

}  // namespace fenceline
