// Reads a JSON file that a person may have edited. Every fault is an InputError that gives the
// file, the line and the cause.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

namespace fenceline {

class JsonFile {
 public:
  // `kind` says what it should be, such as "a replay file".
  JsonFile(const std::string& text, std::string name, std::string_view kind);

  const nlohmann::json& root() const { return root_; }
  // `path` is such as "machine.gpus". A field that is absent has the line of its object.
  [[noreturn]] void fail(const std::string& path, const std::string& why) const;

 private:
  std::string name_;
  nlohmann::json root_;
  std::map<std::string, size_t> lines_;  // By path.
};

// The fields of one of a file's objects.
class JsonFields {
 public:
  explicit JsonFields(const JsonFile& file) : file_(file), object_(file.root()) {}

  JsonFields object(const char* key) const;
  uint64_t number(const char* key, uint64_t least = 0, uint64_t most = UINT64_MAX) const;
  std::string text(const char* key) const;
  std::vector<std::string> texts(const char* key) const;
  std::map<std::string, std::string> named_texts(const char* key) const;
  // A list of lists of whole numbers.
  std::vector<std::vector<uint64_t>> rows(const char* key, uint64_t most) const;

  [[noreturn]] void fail(const char* key, const std::string& why) const {
    file_.fail(path_ + key, why);
  }

 private:
  JsonFields(const JsonFile& file, const nlohmann::json& object, std::string path)
      : file_(file), object_(object), path_(std::move(path)) {}

  const nlohmann::json& field(const char* key) const;

  const JsonFile& file_;
  const nlohmann::json& object_;
  std::string path_;
};

}  // namespace fenceline
