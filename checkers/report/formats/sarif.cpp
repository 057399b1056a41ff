// The report as SARIF 2.1.0, for code scanning.
#include <filesystem>
#include <map>

#include "checkers/report/formats/formats.h"
#include "checkers/report/formats/json.h"
#include "checkers/report/formats/markup.h"
#include "checkers/report/lines.h"

namespace fenceline {
namespace {

// In the order of Kind.
constexpr std::array kRuleWords{
    "Two accesses to the same memory are not ordered.",
    "Threads wait for something that cannot happen.",
    "The threads of a workgroup do not reach the same barrier.",
    "An access lies outside its allocation.",
    "Memory is used after it is freed, or freed while in use.",
    "A value that nothing has written is used.",
    "An access is to memory that the thread may not use.",
    "A call breaks the rules of HIP or of the device library.",
    "The program failed, or crashed.",
    "The program does something that is not modelled, so it was not fully checked.",
    "The check reached a limit, so the program was not fully checked.",
    "A wait can hang because the lanes of a wavefront run in lockstep.",
    "A wait can hang if two streams share a hardware queue.",
    "A signal goes beyond one GPU through coarse-grained memory.",
    "The program prints different things in different schedules."};
static_assert(kRuleWords.size() == kKindNames.size());

// What to do about each, in the same order.
constexpr std::array kRuleHelp{
    "Order the accesses by a barrier, by a release and an acquire of a scope that includes both "
    "threads, or by a stream or host dependency.",
    "The result lists each waiting loop with its word, and marks the write or launch that is to "
    "blame where that is known.",
    "Make every thread of the workgroup that has not returned reach the same barriers.",
    "Correct the index, or the size of the allocation or copy.",
    "Free the memory only after all work that uses it is known to have ended.",
    "Write the value before it is used. Memory from hipMalloc and __shared__ variables do not "
    "start as zeros.",
    "Enable peer access, or pass memory that the GPU can reach, at an aligned address.",
    "The result names the call, and the rule that it breaks.",
    "The result gives the exit status, assertion or signal, and the last lines that the program "
    "printed.",
    "Replace the construct that the result names, or check the part of the program that does "
    "without it.",
    "Check a smaller input, or raise the limit with the option that the result names.",
    "Signal before any lane of the wavefront waits, or let one lane of each wavefront contend.",
    "Launch producers before their consumers, or use no more streams on a GPU than it has hardware "
    "queues.",
    "Allocate the flag as fine-grained or coherent memory.",
    "Check whether the output is meant to depend on the order of threads, as the sum of "
    "floating-point atomics does."};
static_assert(kRuleHelp.size() == kKindNames.size());

// What is inconclusive must not pass for clean.
const char* level_of(Severity severity) {
  return severity == Severity::kWarning ? "warning" : "error";
}

// A build folder's programs have whole paths, which code scanning cannot place.
std::string uri_of(std::string path) {
  if (const std::string here = std::filesystem::current_path() / ""; path.starts_with(here))
    path.erase(0, here.size());
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 ||
                       std::string_view("/-._~").find(static_cast<char>(c)) != std::string::npos;
    uri += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

// Square brackets would make a link, and braces a placeholder.
Json message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return {{"text", escaped}};
}

Json physical_location(const Frame& frame, const ReadSource& read_source) {
  Json region{{"startLine", std::max(frame.line, 1U)}};
  // The compiler counts bytes.
  if (const std::vector<std::string> lines = read_source(frame); frame.column != 0) {
    region["startColumn"] = lines.empty()
                                ? frame.column
                                : length_of(lines[frame.line - 1].substr(0, frame.column - 1)) + 1;
  }
  return {{"artifactLocation", {{"uri", uri_of(frame.file)}}}, {"region", region}};
}

Json fix_of(const Finding& finding) {
  std::map<std::string, Json> replacements;
  for (const Edit& edit : finding.edits) {
    replacements[edit.file].push_back({{"deletedRegion",
                                        {{"startLine", edit.line},
                                         {"startColumn", length_of(edit.before) + 1},
                                         {"endColumn", length_of(edit.before + edit.removed) + 1}}},
                                       {"insertedContent", {{"text", edit.text}}}});
  }
  Json changes = Json::array();
  for (const auto& [file, list] : replacements)
    changes.push_back({{"artifactLocation", {{"uri", uri_of(file)}}}, {"replacements", list}});
  return {{"description", message(fmt::format("{}", fmt::join(finding.fixes, "; ")))},
          {"artifactChanges", changes}};
}

Json result_of(const Finding& finding, const Report& report, const ReadSource& read_source) {
  std::string text = finding.message;
  for (const std::string& note : finding.notes) text += "\nnote: " + note;
  if (finding.hardware) text += "\non MI300X: " + describe(*finding.hardware);
  for (const std::string& fix : finding.fixes) text += "\nfix: " + fix;
  if (finding.trial) text += "\nrerun with this change: " + describe(*finding.trial);
  if (finding.fuzzed) text += "\ncase: " + describe(*finding.fuzzed);

  // The result stands at the line to change. Services want some place, even for one without a line.
  Json main{{"artifactLocation", {{"uri", uri_of(report.program.empty() ? "." : report.program)}}}};
  Json related = Json::array();
  bool at_culprit = false;
  for (const Location& location : finding.locations) {
    if (!location.frame()) continue;
    const Json physical = physical_location(*location.frame(), read_source);
    if (related.empty() || (location.culprit && !at_culprit)) main = physical;
    at_culprit |= location.culprit;
    std::vector<std::string> parts{location.role, describe(location.actor), location.note};
    std::erase(parts, "");
    related.push_back({{"id", related.size()},
                       {"physicalLocation", physical},
                       {"message", message(fmt::format("{}", fmt::join(parts, "; ")))}});
  }
  Json result{{"ruleId", name(finding.kind)},
              {"ruleIndex", raw(finding.kind)},
              {"level", level_of(finding.severity())},
              {"message", message(text)},
              {"locations", Json::array({{{"physicalLocation", main}}})},
              {"relatedLocations", related},
              {"occurrenceCount", finding.count},
              {"properties", {{"cause", finding.cause_name()}}}};
  if (!finding.edits.empty()) result["fixes"] = Json::array({fix_of(finding)});
  if (!finding.replay_file.empty()) result["properties"]["replay"] = finding.replay_file;
  return result;
}

}  // namespace

std::string render_sarif(const Report& report, const ReadSource& read_source) {
  Json rules = Json::array();
  for (size_t i = 0; i < kKindNames.size(); ++i) {
    rules.push_back(
        {{"id", kKindNames[i]},
         {"shortDescription", message(kRuleWords[i])},
         {"fullDescription", message(fmt::format("{} {}", kRuleWords[i], kRuleHelp[i]))},
         {"help", message(kRuleHelp[i])},
         {"defaultConfiguration", {{"level", level_of(severity_of(static_cast<Kind>(i)))}}}});
  }
  Json results = Json::array();
  for (const Finding& finding : report.findings)
    results.push_back(result_of(finding, report, read_source));
  const Json invocation{{"executionSuccessful", report.is_complete()},
                        {"exitCode", exit_status(report.verdict())},
                        {"exitCodeDescription", summary_of(report)}};
  const Json run{
      {"tool",
       {{"driver", {{"name", "Fenceline"}, {"version", FENCELINE_VERSION}, {"rules", rules}}}}},
      {"invocations", Json::array({invocation})},
      {"columnKind", "unicodeCodePoints"},
      {"results", results}};
  return to_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Json::array({run})}},
                 2) +
         "\n";
}

}  // namespace fenceline
