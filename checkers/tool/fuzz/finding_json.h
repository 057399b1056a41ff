// Whole findings, as campaign files keep them. A field that is absent gets
// its default, so fields may be added; renaming one, or reordering an enum, needs a migration.
#pragma once

#include <nlohmann/json.hpp>

#include "checkers/report/finding.h"

namespace nlohmann {

template <class Value>
struct adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<Value>& value) {
    if (!in.is_null()) value = in.get<Value>();
  }
};

}  // namespace nlohmann

namespace fenceline {

inline void to_json(nlohmann::json& out, Kind kind) { out = name(kind); }
inline void from_json(const nlohmann::json& in, Kind& kind) {
  const auto* found = std::ranges::find(kKindNames, in.get<std::string>());
  kind = found == kKindNames.end() ? Kind::kUnsupported
                                   : static_cast<Kind>(found - kKindNames.begin());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Frame, file, function, text, line, column, system,
                                                library)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Override, site, order, scope, failure_order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Actor, kind, gpu, ordinal, kernel, block, thread,
                                                stream, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Location, role, stack, actor, note, culprit, repair)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Mark, type, what, named)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Arrow, type, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Diagram, marks, arrows, left_out)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(HardwareVerdict, reason, assumptions, first, second,
                                                first_writes, second_writes, shown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RepairTrial, result, schedules)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FuzzedCase, scenario, index, gpus, compute_units,
                                                hardware_queues, parameters, preemptions,
                                                stale_values, shrunk)

// A finding with its keys in their stored form. Its faults have done their work by now, so that
// field holds the keys that were merged into it, each after "key ". Other entries are ignored.
struct StoredFinding : Finding {
  static constexpr std::string_view kMergedKey = "key ";

  std::string key;
  std::vector<std::string> faults;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StoredFinding, kind, only_warns, cause, message,
                                                locations, notes, fixes, count, key, faults, repair,
                                                return_addresses, steps, diagram, trial,
                                                replay_file, fuzzed, hardware)

inline void to_json(nlohmann::json& out, const Finding& finding) {
  StoredFinding stored{finding, stored_form(finding.key)};
  for (const FindingKey& key : finding.merged_keys)
    stored.faults.push_back(std::string(StoredFinding::kMergedKey) + stored_form(key));
  to_json(out, stored);
}

inline void from_json(const nlohmann::json& in, Finding& finding) {
  StoredFinding stored;
  from_json(in, stored);
  finding = static_cast<const Finding&>(stored);
  finding.key = parse_key(stored.key).value_or(FindingKey{finding.kind});
  for (const std::string_view fault : stored.faults) {
    if (!fault.starts_with(StoredFinding::kMergedKey)) continue;
    if (const auto key = parse_key(fault.substr(StoredFinding::kMergedKey.size())))
      finding.merged_keys.push_back(*key);
  }
}

}  // namespace fenceline
