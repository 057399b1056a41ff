#include "checkers/tool/explore/json_fields.h"

#include <fmt/format.h>

#include <sstream>

#include "checkers/report/input_error.h"

namespace fenceline {
namespace {

using nlohmann::json;

constexpr size_t kMaxNesting = 16;
constexpr size_t kMaxQuoted = 160;  // Bytes of a message that quotes the file.

// The parser's listener. It notes the line of each key, and stops at the first fault.
class KeyLines {
 public:
  explicit KeyLines(const std::string& text) : text_(text), stream_(text) {}

  // Returns the fault, or nothing. line() is then where it lies.
  std::string scan() {
    if (const size_t zero = text_.find('\0'); zero != std::string::npos) {
      stream_.seekg(static_cast<std::streamoff>(zero));
      return "it is not UTF-8 text";
    }
    if (text_.find_first_not_of(" \t\r\n\xef\xbb\xbf") == std::string::npos) return "it is empty";
    json::sax_parse(stream_, this);
    return fault_;
  }

  // Of the last character that was read.
  size_t line() {
    const std::streamoff read = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    for (; counted_ + 1 < read; ++counted_) {
      const char c = text_[counted_];
      if (c == '\n' || (c == '\r' && text_[counted_ + 1] != '\n')) ++line_;
    }
    return line_;
  }

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_integer(int64_t /*value*/) { return true; }
  static bool number_unsigned(uint64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool string(const std::string& /*value*/) { return true; }
  static bool binary(const json::binary_t& /*value*/) { return true; }
  bool start_object(size_t /*size*/) { return enter(); }
  bool start_array(size_t /*size*/) { return enter(); }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }

  bool key(const std::string& name) {
    keys_.back() = name;
    // No format has an object in a list.
    if (std::ranges::count(keys_, "") != 0) return true;
    const std::string path = fmt::format("{}", fmt::join(keys_, "."));
    return lines.emplace(path, line()).second || stop(path + " is given twice");
  }

  bool parse_error(size_t position, const std::string& /*token*/, const json::exception& error) {
    if (position > text_.size()) return stop("it ends too soon");
    const std::string_view what = error.what();
    const size_t dash = what.find(" - ");
    return stop(std::string(what.substr(dash != what.npos ? dash + 3 : what.find("] ") + 2)));
  }

  std::map<std::string, size_t> lines;

 private:
  bool stop(const std::string& why) {
    fault_ = why.substr(0, kMaxQuoted);
    std::ranges::replace_if(fault_, [](char c) { return c < ' '; }, '?');
    return false;
  }

  bool enter() {
    keys_.emplace_back();
    return keys_.size() <= kMaxNesting || stop("it is nested too deeply");
  }

  bool leave() {
    keys_.pop_back();
    return true;
  }

  const std::string& text_;
  std::istringstream stream_;
  std::vector<std::string> keys_;  // The latest of each open object. Empty for a list.
  std::string fault_;
  std::streamoff counted_ = 0;
  size_t line_ = 1;
};

bool holds_only_texts(const json& values) {
  return std::ranges::all_of(values, [](const json& value) { return value.is_string(); });
}

}  // namespace

JsonFile::JsonFile(const std::string& text, std::string name, std::string_view kind)
    : name_(std::move(name)) {
  KeyLines keys(text);
  if (const std::string fault = keys.scan(); !fault.empty())
    throw InputError(fmt::format("{}:{}: not {}: {}", name_, keys.line(), kind, fault));
  lines_ = std::move(keys.lines);
  root_ = json::parse(text);
}

void JsonFile::fail(const std::string& path, const std::string& why) const {
  auto found = lines_.find(path);
  if (found == lines_.end()) found = lines_.find(path.substr(0, path.rfind('.')));
  throw InputError(
      fmt::format("{}:{}: {} {}", name_, found == lines_.end() ? 1 : found->second, path, why));
}

const json& JsonFields::field(const char* key) const {
  if (!object_.contains(key)) fail(key, "is missing");
  return object_[key];
}

JsonFields JsonFields::object(const char* key) const {
  if (!field(key).is_object()) fail(key, "is not an object");
  return {file_, field(key), path_ + key + "."};
}

uint64_t JsonFields::number(const char* key, uint64_t least, uint64_t most) const {
  if (!field(key).is_number_unsigned()) fail(key, "is not a whole number");
  const uint64_t value = field(key);
  if (value < least || value > most) fail(key, fmt::format("must be from {} to {}", least, most));
  return value;
}

std::string JsonFields::text(const char* key) const {
  if (!field(key).is_string()) fail(key, "is not a string");
  return field(key);
}

std::vector<std::string> JsonFields::texts(const char* key) const {
  if (!field(key).is_array() || !holds_only_texts(field(key)))
    fail(key, "is not a list of strings");
  return field(key);
}

std::map<std::string, std::string> JsonFields::named_texts(const char* key) const {
  if (!field(key).is_object() || !holds_only_texts(field(key)))
    fail(key, "is not an object of strings");
  return field(key);
}

std::vector<std::vector<uint64_t>> JsonFields::rows(const char* key, uint64_t most) const {
  const auto is_number = [&](const json& one) {
    return one.is_number_unsigned() && one.get<uint64_t>() <= most;
  };
  const auto is_row = [&](const json& row) {
    return row.is_array() && std::ranges::all_of(row, is_number);
  };
  if (!field(key).is_array() || !std::ranges::all_of(field(key), is_row))
    fail(key, fmt::format("is not a list of lists of whole numbers up to {}", most));
  return field(key);
}

}  // namespace fenceline
