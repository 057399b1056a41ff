// The findings of one run.
#pragma once

#include <functional>
#include <map>

#include "checkers/describer.h"

namespace fenceline {

class Findings : public Describer {
 public:
  using Describer::Describer;

  // Starts a finding, or counts another occurrence and returns null if there is one of this kind
  // and variant for these lines already. The order of the two sites does not matter.
  Finding* add(Kind kind, SiteId first, SiteId second = kNoSite,
               FindingKey::Variant variant = FindingKey::Variant::kNone,
               std::string_view construct = {});
  // The finding that `add` last started or counted.
  Finding& latest() { return all_[latest_]; }
  Finding* find(const FindingKey& key);
  Finding* find(Kind kind, SiteId first, SiteId second) {
    return find(FindingKey::between(kind, path_of(first), path_of(second), {}));
  }
  std::span<Finding> all() { return all_; }
  // The latest has sent the run astray, so those that start from now on follow from it.
  void derail() {
    if (!derailed_by_) derailed_by_ = latest().key;
  }

  size_t size() const { return all_.size(); }
  void forget_since(size_t size);
  void forget(Kind kind);
  std::vector<Finding> take() { return std::move(all_); }

  // Called as each finding starts, with its key.
  std::function<void(const FindingKey&)> on_new;

 private:
  CallPath path_of(SiteId site) const;

  std::vector<Finding> all_;
  // A race may occur millions of times, so the text is left out of the first comparison.
  std::map<std::tuple<SiteId, SiteId, Kind, FindingKey::Variant>,
           std::vector<std::pair<std::string, size_t>>>
      by_sites_;
  size_t latest_ = 0;
  std::optional<FindingKey> derailed_by_;
};

}  // namespace fenceline
