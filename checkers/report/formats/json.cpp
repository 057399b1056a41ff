// The JSON report.
#include "checkers/report/formats/json.h"
#include "checkers/report/formats/formats.h"

namespace fenceline {
namespace {

constexpr int kFormat = 1;

template <class Item>
Json list_of(const std::vector<Item>& items, Json (*describe)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe_frame(const Frame& frame) {
  return {{"file", frame.file},
          {"line", frame.line},
          {"column", frame.column},
          {"function", frame.function}};
}

Json describe_actor(const Actor& actor) {
  switch (actor.kind) {
    case ActivityKind::kHostThread: return {{"by", "host"}, {"host_thread", actor.ordinal}};
    case ActivityKind::kMessage: return {{"by", "mpi"}};
    case ActivityKind::kCopy: return {{"by", "copy"}, {"gpu", actor.gpu}};
    case ActivityKind::kFill: return {{"by", "memset"}, {"gpu", actor.gpu}};
    case ActivityKind::kStreamOperation: return {{"by", "stream"}, {"gpu", actor.gpu}};
    default:
      return {{"by", "kernel"},          {"gpu", actor.gpu},     {"kernel", actor.kernel},
              {"launch", actor.ordinal}, {"block", actor.block}, {"thread", actor.thread}};
  }
}

Json describe_location(const Location& location) {
  Json json{{"role", location.role}};
  if (const Frame* frame = location.frame()) {
    json.update(describe_frame(*frame));
    json["source"] = frame->text;
  }
  if (location.actor) json.update(describe_actor(*location.actor));
  if (location.actor && location.actor->rank) json["rank"] = *location.actor->rank;
  if (!location.note.empty()) json["note"] = location.note;
  if (location.culprit) json["culprit"] = true;
  json["stack"] = list_of(location.stack, describe_frame);
  return json;
}

Json describe_case(const FuzzedCase& one) {
  Json parameters = Json::object();
  for (const auto& [name, value] : one.parameters) parameters[name] = value;
  return {{"scenario", one.scenario},
          {"index", one.index},
          {"gpus", one.gpus},
          {"compute_units", one.compute_units},
          {"hardware_queues", one.hardware_queues},
          {"parameters", parameters},
          {"preemptions", one.preemptions},
          {"stale_values", one.stale_values},
          {"shrunk", one.shrunk}};
}

Json describe_hardware(const HardwareVerdict& verdict) {
  using enum HardwareVerdict::Result;
  Json json{{"verdict", name(verdict.result())}, {"message", describe(verdict)}};
  if (verdict.result() == kHolds) {
    json["assumptions"] = assumptions_of(verdict);
  } else {
    json[verdict.result() == kCanFail ? "mechanism" : "reason"] = name(verdict.reason);
  }
  if (verdict.shown != HardwareVerdict::Shown::kNotTried)
    json["stale_value_fails"] = verdict.shown == HardwareVerdict::Shown::kProgramFails;
  return json;
}

Json describe_finding(const Finding& finding) {
  Json json{{"kind", name(finding.kind)},
            {"severity", name(finding.severity())},
            {"cause", finding.cause_name()},
            {"message", finding.message},
            {"locations", list_of(finding.locations, describe_location)},
            {"notes", finding.notes},
            {"fixes", finding.fixes},
            {"count", finding.count},
            {"schedule", finding.schedule}};
  if (finding.hardware) json["hardware"] = describe_hardware(*finding.hardware);
  if (!finding.diff.empty()) json["diff"] = finding.diff;
  if (finding.trial) {
    json["rerun"] = {{"result", std::array{"clean", "other-findings",
                                           "still-there"}[raw(finding.trial->result)]},
                     {"schedules", finding.trial->schedules}};
  }
  if (!finding.steps.empty()) json["steps"] = list_of(finding.steps, describe_location);
  if (!finding.replay_file.empty()) json["replay"] = finding.replay_file;
  if (finding.fuzzed) json["case"] = describe_case(*finding.fuzzed);
  return json;
}

Json describe_tally(const FuzzTally& tally) {
  Json tried = Json::object();
  for (const FuzzTally::Values& values : tally.values) {
    Json& list = tried[values.name] = Json::array();
    for (const int value : values.seen)
      list.push_back(values.choices.empty() ? Json(value) : Json(values.choices[value]));
  }
  Json warnings = Json::array();
  for (const auto& [kind, cases] : tally.warnings) {
    warnings.push_back({{"kind", name(kind)},
                        {"cases", cases},
                        {"first", describe_case(tally.first_warned.at(kind))}});
  }
  Json never = Json::array();
  for (const auto& [site, reached] : tally.sites) {
    if (!reached) never.push_back(site);
  }
  return {{"scenario", tally.scenario},
          {"checked", tally.checked},
          {"refused", tally.refused},
          {"too_large", list_of(tally.too_large, describe_case)},
          {"tried", tried},
          {"warnings", warnings},
          {"sites", tally.sites.size()},
          {"never_reached", never},
          {"other_failures", list_of(tally.other_failures, describe_finding)}};
}

Json describe_trial(const WeakerTrial& trial) {
  Json json{{"result", std::array{"no-failure", "needed", "inconclusive"}[raw(trial.result)]},
            {"schedules", trial.schedules}};
  if (trial.finding) json["finding"] = describe_finding(*trial.finding);
  return json;
}

Json describe_audited(const AuditedSite& audited) {
  const SyncSite& site = audited.site;
  Json json{{"result", std::array{"needed", "weaker", "inconclusive",
                                  "no-weaker-form"}[raw(audited.result())]},
            {"form", describe(site, site.form)},
            {"location", describe_location({"site", site.stack})},
            {"trials", Json::array()}};
  for (const WeakerTrial& trial : audited.trials) {
    json["trials"].push_back({{"form", describe(site, trial.form)}});
    json["trials"].back().update(describe_trial(trial));
  }
  if (const WeakerTrial* weakest = audited.weakest()) {
    json["weakest"] = describe(site, weakest->form);
    json["stronger_elsewhere"] = audited.stronger_elsewhere;
  }
  return json;
}

Json describe_suppression(const SuppressionUse& use) {
  return {
      {"at", use.place}, {"reason", use.reason}, {"findings", use.findings}, {"used", use.used}};
}

}  // namespace

std::string render_json(const Report& report) {
  Json json{{"format", kFormat},
            {"verdict", name(report.verdict())},
            {"judge", kJudgeNames[raw(report.judge)]},
            {"schedules", report.schedules},
            {"seed", report.seed},
            {"gpus", report.gpus},
            {"interrupted", report.interrupted},
            {"findings", list_of(report.findings, describe_finding)},
            {"suppressions", list_of(report.suppressions, describe_suppression)}};
  if (!report.fuzzed.empty()) json["fuzz"] = list_of(report.fuzzed, describe_tally);
  if (const auto& audit = report.audit) {
    json["audit"]["sites"] = list_of(audit->sites, describe_audited);
    if (audit->together) json["audit"]["together"] = describe_trial(*audit->together);
  }
  if (report.basis) {
    json["kernels_run"] = report.basis->launches;
    json["gpus_used"] = report.basis->gpus;
  }
  if (report.speaks_for_all) json["speaks_for_all"] = true;
  if (report.exhaustive) json["exhaustive"] = *report.exhaustive ? "finished" : "unfinished";
  return to_text(json, 2) + "\n";
}

}  // namespace fenceline
