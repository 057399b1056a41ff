#include "checkers/causes/conclusion.h"

#include <fmt/core.h>

namespace fenceline {

void Conclusion::draw(const Cause& cause, std::string fix) {
  finding_.cause = cause.name;
  finding_.message += fmt::format(": {}", cause.words);
  if (!fix.empty()) finding_.fixes.push_back(std::move(fix));
  if (finding_.faults.empty()) add_fault(race_.earlier.where.site, race_.later.where.site);
}

void Conclusion::add_fault(SiteId a, SiteId b) {
  const SourceLine x = findings_.source_line(a);
  const SourceLine y = findings_.source_line(b);
  finding_.faults.push_back({Fault::Type::kBetweenLines, {std::min(x, y), std::max(x, y)}});
}

}  // namespace fenceline
