#include "sim/compiler/driver/make_rule.h"

#include "sim/compiler/driver/source_file.h"

namespace fenceline {

namespace {

std::string escaped_for_make(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

}  // namespace

std::string make_rule(const DependencyFlags& flags, const std::string& output, const Source& source,
                      const std::vector<std::string>& headers) {
  std::string rule = (flags.target.empty() ? escaped_for_make(output) : flags.target) + ": " +
                     escaped_for_make(source.file);
  std::string phony;
  for (const std::string& header : headers) {
    if (!flags.system_headers && is_system_source(header)) continue;
    rule += " \\\n  " + escaped_for_make(header);
    if (flags.phony_targets) phony += escaped_for_make(header) + ":\n";
  }
  return rule + "\n" + phony;
}

}  // namespace fenceline
