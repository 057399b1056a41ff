#include "checkers/findings.h"

#include <fmt/core.h>

namespace fenceline {

std::string Findings::path_of(SiteId site) const {
  std::string path;
  for (const Frame& frame : sites.stack(site)) {
    if (!frame.system) path += fmt::format("{}:{};", frame.file, frame.line);
  }
  return path;
}

Finding* Findings::find(const std::string& key) {
  const auto found = std::ranges::find(all_, key, &Finding::key);
  return found == all_.end() ? nullptr : &*found;
}

Finding* Findings::add(Kind kind, SiteId first, SiteId second, std::string_view detail) {
  const auto [known, is_new] =
      by_sites_.try_emplace({kind, first, second, std::string(detail)}, all_.size());
  if (is_new) {
    const std::string a = path_of(first);
    const std::string b = path_of(second);
    std::string key =
        fmt::format("{}|{}|{}|{}", name(kind), std::max(a, b), std::min(a, b), detail);
    if (const Finding* same = find(key)) {
      known->second = same - all_.data();
    } else {
      latest_ = all_.size();
      all_.push_back({.kind = kind, .key = std::move(key)});
      if (kind != Kind::kUnsupported && kind != Kind::kUninitialized)
        all_.back().follows = derailed_by_;
      if (on_new) on_new(all_.back().key);
      return &all_.back();
    }
  }
  latest_ = known->second;
  ++all_[latest_].count;
  return nullptr;
}

void Findings::forget_since(size_t size) {
  all_.resize(size);
  by_sites_.clear();
}

void Findings::forget(Kind kind) {
  std::erase_if(all_, [&](const Finding& finding) { return finding.kind == kind; });
  by_sites_.clear();
}

}  // namespace fenceline
