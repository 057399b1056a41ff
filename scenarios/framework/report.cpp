#include "report.h"

#include <algorithm>
#include <fstream>

#include "../../device/error.h"
#include "json.h"

namespace fenceline::scenario::detail {
namespace {

bool is_error(const HardwareReport::Finding& finding) { return finding.kind != "unsupported"; }

std::string json_of(const HardwareReport::Finding& finding) {
  std::string notes;
  for (const std::string& note : finding.notes)
    notes += (notes.empty() ? "" : ", ") + as_json(note);
  return "{\"kind\": " + as_json(finding.kind) +
         ", \"severity\": " + as_json(is_error(finding) ? "error" : "inconclusive") +
         ", \"cause\": " + as_json(finding.cause) + ", \"message\": " + as_json(finding.message) +
         ", \"locations\": [], \"notes\": [" + notes + "], \"fixes\": []}";
}

int exit_status(const HardwareReport& report) {
  if (std::ranges::any_of(report.findings, is_error)) return 1;
  return report.findings.empty() && report.runs > 0 ? 0 : 3;
}

}  // namespace

int HardwareReport::publish(const std::string& file) const {
  const int status = exit_status(*this);
  const char* verdict = status == 0 ? "clean" : status == 1 ? "errors" : "inconclusive";
  std::printf("%s: %zu finding%s in %ld runs\n", verdict, findings.size(),
              findings.size() == 1 ? "" : "s", runs);
  if (file.empty()) return status;

  const std::string partial = file + ".partial";
  std::ofstream out(partial, std::ios::binary);
  out << "{\"format\": 1, \"verdict\": " << as_json(verdict) << ", \"schedules\": " << runs
      << ", \"gpus\": " << gpus << ", \"findings\": [";
  for (const Finding& finding : findings)
    out << (&finding == findings.data() ? "\n  " : ",\n  ") << json_of(finding);
  out << "]}\n";
  out.close();
  if (out && std::rename(partial.c_str(), file.c_str()) == 0) return status;
  std::remove(partial.c_str());
  throw device::Error("cannot write " + file);
}

}  // namespace fenceline::scenario::detail
