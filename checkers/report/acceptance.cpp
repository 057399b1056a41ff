#include "checkers/report/acceptance.h"

namespace fenceline {
namespace {

bool names_an_access(const Suppression& rule, const Finding& race) {
  return std::ranges::any_of(
      race.locations, [&](const Location& one) { return one.is_access() && rule.fits(one); });
}

// Those of the links that the rule names, or of all links if it is null.
std::vector<Override> repairs_of_links(const Finding& race, const Suppression* rule) {
  std::vector<Override> changes;
  for (const Location& location : race.locations) {
    if (rule && !rule->fits(location)) continue;
    for (const Override& change : location.repair) strengthen(changes, change);
  }
  return changes;
}

}  // namespace

bool Acceptance::is_spent(size_t rule, const Finding& finding) const {
  return std::ranges::any_of(
      spent_, [&](const auto& one) { return one.first == rule && one.second.key == finding.key; });
}

bool Acceptance::spend(size_t rule, const Finding& race, const std::vector<Override>& changes,
                       const std::vector<Override>& before) {
  std::vector<Override> after = before;
  for (const Override& change : changes) {
    strengthen(after, change);
    strengthen(repairs, change);
  }
  if (after == before) return false;
  if (!is_spent(rule, race)) spent_.emplace_back(rule, race);
  return true;
}

bool Acceptance::take_repairs(const std::vector<Finding>& distinct) {
  const std::vector<Override> before = repairs;
  for (const Finding& race : distinct) {
    bool taken = false;
    for (size_t rule = 0; rule < rules.size(); ++rule) {
      if (rules[rule].fits(race))
        taken |= spend(rule, race, repairs_of_links(race, &rules[rule]), before);
    }
    // One that names an access accepts whatever stands between the two.
    for (size_t rule = 0; rule < rules.size() && !taken; ++rule) {
      if (rules[rule].fits(race) && names_an_access(rules[rule], race) && !is_spent(rule, race))
        taken = spend(rule, race, repairs_of_links(race, nullptr), before);
    }
  }
  return repairs != before;
}

std::optional<size_t> Acceptance::hider_of(const Finding& finding) const {
  for (size_t rule = 0; rule < rules.size(); ++rule) {
    // It has been shown to be about an order or a scope, and so is not about other races there.
    const bool is_about_a_link =
        finding.kind == Kind::kRace && !names_an_access(rules[rule], finding) &&
        std::ranges::count(spent_, rule, &decltype(spent_)::value_type::first) != 0;
    if (rules[rule].matches(finding) &&
        (!rules[rule].names_a_place() || (!is_spent(rule, finding) && !is_about_a_link)))
      return rule;
  }
  return std::nullopt;
}

std::vector<Finding> Acceptance::repaired_by(size_t rule) const {
  std::vector<Finding> races;
  for (const auto& [spender, race] : spent_) {
    if (spender == rule) races.push_back(race);
  }
  return races;
}

}  // namespace fenceline
