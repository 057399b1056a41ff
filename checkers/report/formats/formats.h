// A report as a file.
#pragma once

#include <functional>

#include "checkers/report/report.h"

namespace fenceline {

// All lines of the frame's file, or none unless it still has the frame's own.
using ReadSource = std::function<std::vector<std::string>(const Frame&)>;

std::string render_json(const Report& report);
// One page that needs no other file and no script.
std::string render_html(const Report& report, const ReadSource& read_source);
std::string render_sarif(const Report& report, const ReadSource& read_source);
std::string render_junit(const Report& report);
// The report's history, in Chrome's trace format.
std::string render_trace(const Report& report);

}  // namespace fenceline
