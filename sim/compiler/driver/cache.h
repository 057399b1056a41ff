// Objects that were compiled before, kept in a folder that several checks may share.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace fenceline {

// Empty if nothing is to be kept.
std::filesystem::path cache_folder();
// Removes the entries that have gone unused for longest.
void prune_cache(const std::filesystem::path& folder);

struct CompiledUnit {
  std::string object;
  std::string warnings;
  std::vector<std::string> headers;  // All that clang read, system headers too.
};

// One source with one set of flags. Whatever goes wrong with the folder or its files is a miss.
class CacheEntry {
 public:
  // Make it before compiling, so that it can tell if a file changes meanwhile.
  CacheEntry(std::filesystem::path source, const std::vector<std::string>& flags);

  std::optional<CompiledUnit> load() const;
  void save(const CompiledUnit& unit) const;

 private:
  std::string state_of(const std::vector<std::string>& headers) const;
  bool can_keep(const std::string& file) const;

  std::filesystem::path source_;
  std::set<std::filesystem::path> searched_;  // For headers.
  std::filesystem::path file_;                // Empty if there is no cache.
  timespec started_{};
};

}  // namespace fenceline
