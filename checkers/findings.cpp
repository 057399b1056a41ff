#include "checkers/findings.h"

namespace fenceline {

CallPath Findings::path_of(SiteId site) const {
  CallPath path;
  for (const Frame& frame : sites.stack(site)) {
    if (!frame.system) path.push_back({frame.file, frame.line});
  }
  return path;
}

Finding* Findings::find(const FindingKey& key) {
  const auto found = std::ranges::find(all_, key, &Finding::key);
  return found == all_.end() ? nullptr : &*found;
}

Finding* Findings::add(Kind kind, SiteId first, SiteId second, FindingKey::Variant variant,
                       std::string_view construct) {
  auto& constructs = by_sites_[{first, second, kind, variant}];
  auto known = std::ranges::find(constructs, construct, &std::pair<std::string, size_t>::first);
  if (known == constructs.end()) {
    known = constructs.emplace(known, construct, all_.size());
    FindingKey key =
        FindingKey::between(kind, path_of(first), path_of(second), variant, std::string(construct));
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
