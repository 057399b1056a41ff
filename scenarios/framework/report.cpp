#include "report.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

#include "../../device/error.h"

namespace fenceline::scenario::detail {
namespace {

// How many bytes the UTF-8 character at the start has, or 0 if it is not one.
size_t character_size(std::string_view text) {
  const auto byte = [&](size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  if (byte(0) < 0x80) return 1;
  if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
  const size_t size = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  for (size_t i = 1; i < size; ++i) {
    if (byte(i) >> 6 != 2) return 0;
  }
  const unsigned start = byte(0) << 8 | byte(1);
  const bool reserved = (start >= 0xe000 && start < 0xe0a0) ||
                        (start >= 0xeda0 && start < 0xee00) ||
                        (start >= 0xf000 && start < 0xf090) || start >= 0xf490;
  return reserved ? 0 : size;
}

std::string as_json(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const size_t size = character_size(text);
    const auto first = static_cast<unsigned char>(text[0]);
    if (size == 0 || first < ' ' || first == '"' || first == '\\') {
      std::array<char, 7> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", size == 0 ? 0xfffdU : first);
      json += escape.data();
    } else {
      json += text.substr(0, size);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return json + "\"";
}

bool is_error(const HardwareReport::Finding& finding) { return finding.kind != "unsupported"; }

std::string as_json(const HardwareReport::Finding& finding) {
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
    out << (&finding == findings.data() ? "\n  " : ",\n  ") << as_json(finding);
  out << "]}\n";
  out.close();
  if (out && std::rename(partial.c_str(), file.c_str()) == 0) return status;
  std::remove(partial.c_str());
  throw device::Error("cannot write " + file);
}

}  // namespace fenceline::scenario::detail
