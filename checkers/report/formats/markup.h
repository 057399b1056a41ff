// HTML, SVG and XML in which text cannot become markup.
#pragma once

#include <fmt/format.h>

#include <string>

namespace fenceline {

class Markup {
 public:
  // The format is markup. Arguments are escaped, for an element or a quoted attribute, unless they
  // are numbers or Markup themselves.
  template <class... Arguments>
  Markup& add(const char* format, const Arguments&... arguments) {
    text_ += fmt::format(fmt::runtime(format), safe(arguments)...);
    return *this;
  }
  // For the program's own constants.
  Markup& add_trusted(std::string_view markup) {
    text_ += markup;
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  static std::string safe(std::string_view text);
  static const std::string& safe(const Markup& markup) { return markup.text_; }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number safe(Number number) {
    return number;
  }

  std::string text_;
};

// These count characters, not bytes.
size_t length_of(std::string_view text);
// At most `most` long, with an ellipsis for what was cut from its end or its start.
std::string cut_end(std::string_view text, size_t most);
std::string cut_start(std::string_view text, size_t most);

}  // namespace fenceline
