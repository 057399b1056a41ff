#include "sim/compiler/driver/cache.h"

#include <fcntl.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <sstream>

#include "sim/compiler/driver/source_file.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"
#include "sim/support/packing.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMaxCacheBytes = uintmax_t{512} << 20;
// LLVM prunes only files whose names begin with this.
constexpr const char* kEntryPrefix = "llvmcache-";
constexpr std::array kPathVariables{"CPATH", "CPLUS_INCLUDE_PATH"};
// What a file that has one of these compiles to depends on more than the headers that it reads.
constexpr std::array kUntrackable{"__has_include", "__DATE__", "__TIME",
                                  "#embed",        "# embed",  ".incbin"};

struct Saved {
  CompiledUnit unit;
  std::string state;
  std::string checksum;

  std::string sum(const fs::path& file) const {
    std::string all = file.filename().string() + unit.object + unit.warnings;
    for (const std::string& header : unit.headers) all += header + "\n";
    return digest(all);
  }

  template <class T>
  static void list(T& x, const auto& all) {
    if constexpr (kIs<T, Saved>) {
      all(x.unit, x.state, x.checksum);
    } else {
      all(x.object, x.warnings, x.headers);
    }
  }
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Differs after any change to the file. The time of the last change cannot be set back.
std::string stamp(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "absent";
  return std::to_string(status.st_ino) + " " + std::to_string(status.st_ctim.tv_sec) + "." +
         std::to_string(status.st_ctim.tv_nsec);
}

}  // namespace

fs::path cache_folder() {
  if (const std::string own = variable("FENCELINE_CACHE"); !own.empty())
    return own == "off" ? "" : own;
  if (const fs::path all = variable("XDG_CACHE_HOME"); all.is_absolute()) return all / "fenceline";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".cache/fenceline" : "";
}

void prune_cache(const fs::path& folder) {
  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = kMaxCacheBytes;
  llvm::pruneCache(folder.string(), policy);
}

CacheEntry::CacheEntry(fs::path source, const std::vector<std::string>& flags)
    : source_(std::move(source)), searched_{"/usr/local/include", installation() / "include"} {
  const fs::path folder = cache_folder();
  if (folder.empty()) return;
  clock_gettime(CLOCK_REALTIME, &started_);

  // Reports name files relative to the working folder, and code is built for this processor.
  std::vector<std::string> key{fs::current_path(),
                               source_,
                               stamp("/proc/self/exe"),
                               stamp(llvm_program()),
                               stamp(FENCELINE_CLANG),
                               stamp(device_library("ocml")),
                               has_fused_multiply_add() ? "fma" : ""};
  for (const char* name : kPathVariables) {
    std::istringstream folders(key.emplace_back(variable(name)));
    for (std::string one; std::getline(folders, one, ':');) searched_.insert(one);
  }
  for (size_t i = 0; i < flags.size(); ++i) {
    for (const std::string_view flag : {"-I", "-isystem"}) {
      if (flags[i].starts_with(flag))
        searched_.insert(flags[i] == flag ? flags[i + 1] : flags[i].substr(flag.size()));
    }
  }
  key.insert(key.end(), flags.begin(), flags.end());
  const std::vector<uint8_t> bytes = pack<Saved>(key);
  file_ = folder / (kEntryPrefix + digest({bytes.begin(), bytes.end()}));
}

// Also covers each file that an #include of one of these headers could find instead.
std::string CacheEntry::state_of(const std::vector<std::string>& headers) const {
  std::string state = digest(read_file(source_));
  std::set<fs::path> folders = searched_;
  folders.insert(source_.parent_path());
  std::set<std::string> names;
  for (const std::string& header : headers) {
    const bool system = is_system_source(header);
    state += (system ? stamp(header) : digest(read_file(header))) + "\n";
    if (!system) folders.insert(fs::path(header).parent_path());
    for (size_t start = 0; start < header.size();
         start = std::min(header.find('/', start), header.size()) + 1)
      names.insert(header.substr(start));
  }
  for (const fs::path& folder : folders) {
    for (const std::string& name : names) {
      const fs::path candidate = folder / name;
      if (access(candidate.c_str(), F_OK) == 0) state += candidate.string() + "\n";
    }
  }
  return digest(state);
}

bool CacheEntry::can_keep(const std::string& file) const {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
                                              std::tie(started_.tv_sec, started_.tv_nsec))
    return false;
  const std::string text = is_system_source(file) ? "" : read_file(file);
  return std::ranges::none_of(kUntrackable,
                              [&](const char* word) { return text.find(word) != text.npos; });
}

std::optional<CompiledUnit> CacheEntry::load() const {
  if (file_.empty()) return std::nullopt;
  try {
    Saved saved = unpack<Saved, Saved>(bytes_of(read_file(file_)));
    if (saved.checksum != saved.sum(file_) || saved.state != state_of(saved.unit.headers))
      return std::nullopt;
    utimensat(AT_FDCWD, file_.c_str(), nullptr, 0);
    return std::move(saved.unit);
  } catch (const std::length_error&) {
    return std::nullopt;
  }
}

void CacheEntry::save(const CompiledUnit& unit) const {
  if (file_.empty()) return;
  Saved saved{unit, state_of(unit.headers)};
  saved.checksum = saved.sum(file_);
  if (!can_keep(source_) ||
      !std::ranges::all_of(unit.headers, [&](const std::string& one) { return can_keep(one); }))
    return;

  const fs::path folder = file_.parent_path();
  // Processes in different containers can have the same id.
  const fs::path partial = folder / (kEntryPrefix + std::to_string(std::random_device()()));
  const std::vector<uint8_t> bytes = pack<Saved>(saved);
  try {
    if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
    if (write_file(partial, {bytes.begin(), bytes.end()})) fs::rename(partial, file_);
    prune_cache(folder);
  } catch (const fs::filesystem_error&) {
    // A read-only or full cache only makes the next check slower.
  }
  unlink(partial.c_str());
}

}  // namespace fenceline
