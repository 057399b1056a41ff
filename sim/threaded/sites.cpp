#include "sim/threaded/sites.h"

#include <backtrace.h>
#include <execinfo.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>

namespace fenceline::threaded {
namespace {

namespace fs = std::filesystem;

using Visit = std::function<void(const char* file, const char* function, int line)>;

// Innermost first, with the functions that were inlined there.
void for_each_line(uintptr_t return_address, Visit visit) {
  const auto ignore = [](void*, const char*, int) {};
  static backtrace_state* const kState = backtrace_create_state(nullptr, 0, ignore, nullptr);
  const auto found = [](void* own, uintptr_t, const char* file, int line, const char* function) {
    if (file) (*static_cast<Visit*>(own))(file, function ? function : "", line);
    return 0;
  };
  backtrace_pcinfo(kState, return_address - 1, found, ignore, &visit);
}

bool is_in_library(const std::string& path) {
  const auto is_in = [&](const char* folder) {
    return path.starts_with(FENCELINE_SOURCE_DIR "/" + std::string(folder));
  };
  return is_in("device/") || is_in("checkers/") || is_in("sim/") || is_in("scenarios/framework/") ||
         (is_in("kernels/") && !is_in("kernels/gpu/"));
}

}  // namespace

// HIP-CPU has its headers in PREFIX/include/hip and PREFIX/src/include/hip.
bool is_hip_header(const std::string& path) {
  const size_t folder = path.rfind("/include/hip/");
  if (folder == std::string::npos) return false;
  const fs::path above = path.substr(0, folder);
  const auto holds_hip = [](const fs::path& prefix) {
    std::error_code ignored;
    return fs::exists(prefix.string() + "/include/hip/hip_runtime.h", ignored);
  };
  return holds_hip(above) || (above.filename() == "src" && holds_hip(above.parent_path()));
}

Frame Sites::frame_at(const std::string& file, const char* function, uint32_t line) {
  std::error_code ignored;
  const fs::path path = fs::weakly_canonical(file, ignored);
  Frame frame{.file = path, .function = function, .line = line, .library = is_in_library(path)};
  frame.system = frame.library || line == 0 || frame.file.starts_with("/usr/") ||
                 is_hip_header(frame.file) || !fs::is_regular_file(path, ignored);
  if (frame.system) return frame;

  const auto [source, is_new] = sources_.try_emplace(frame.file);
  std::ifstream text(is_new ? path : fs::path());
  for (std::string one; std::getline(text, one);) {
    one.erase(one.find_last_not_of(" \r") + 1);
    source->second.push_back(one.erase(0, one.find_first_not_of(" \t")));
  }
  if (line <= source->second.size()) frame.text = source->second[line - 1];
  const fs::path relative = path.lexically_relative(fs::current_path(ignored));
  if (!relative.empty() && *relative.begin() != "..") frame.file = relative;
  return frame;
}

SiteId Sites::find(const ReturnAddresses& addresses, Site site) {
  const Form form{site.op, site.order, site.failure_order, site.scope, site.size};
  SiteId& id = by_addresses_[{addresses, form}];
  if (id != kNoSite) return id;

  std::vector<Frame> frames;
  std::string lines;
  for (const uintptr_t address : addresses) {
    const size_t before = frames.size();
    for_each_line(address, [&](const char* file, const char* function, int line) {
      frames.push_back(frame_at(file, function, line));
      lines += frames.back().file + ":" + std::to_string(line) + ";";
      site.in_transfer |=
          std::string_view(function).find("fenceline_carry") != std::string_view::npos;
    });
    if (frames.size() == before) lines += std::to_string(address) + ";";
  }
  // A kernel is called from lambdas that its launch has made.
  for (size_t i = frames.size(); site.op != Op::kCall && i-- > 0;) {
    if (!frames[i].system && !frames[i].function.starts_with("operator()")) break;
    frames[i].system = true;
  }
  SiteId& same = by_lines_[{lines, form}];
  if (same != kNoSite) return id = same;

  // The order in which sites first run stands in for their order in the text.
  site.position = site.op == Op::kAccess ? position_ : position_++;
  site.stack.resize(frames.size());
  std::iota(site.stack.begin(), site.stack.end(), 0);
  return id = same = table_.add({std::move(site)}, std::move(frames));
}

SiteId Sites::here() {
  std::array<void*, 32> frames{};
  ReturnAddresses addresses;
  const int count = backtrace(frames.data(), frames.size());
  for (int i = 0; i < count; ++i) addresses.push_back(reinterpret_cast<uintptr_t>(frames[i]));
  return find(addresses, {.op = Op::kCall});
}

}  // namespace fenceline::threaded
