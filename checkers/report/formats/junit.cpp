// The report as JUnit XML, for the test pages of CI systems.
#include "checkers/report/formats/formats.h"
#include "checkers/report/formats/markup.h"
#include "checkers/report/lines.h"

namespace fenceline {
namespace {

class TestSuite {
 public:
  explicit TestSuite(const Report& report)
      : report_(report), name_(report.program.empty() ? "fenceline" : report.program) {}

  std::string render() {
    for (const Finding& finding : report_.findings) add_finding(finding);
    for (const FuzzTally& tally : report_.fuzzed) {
      const auto is_its = [&](const Finding& one) {
        return one.fuzzed && one.fuzzed->scenario == tally.scenario;
      };
      if (tally.checked != 0 && std::ranges::none_of(report_.findings, is_its))
        add_case(tally.scenario, "fuzz",
                 Markup().add("<system-out>{}</system-out>", text_of(tally)));
    }
    add_verdict();
    return Markup()
        .add_trusted("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n")
        .add(R"(<testsuites name="fenceline" tests="{1}" failures="{2}" errors="{3}">)"
             "\n"
             R"(<testsuite name="{0}" tests="{1}" failures="{2}" errors="{3}" skipped="0">)"
             "\n"
             "{4}</testsuite>\n</testsuites>\n",
             name_, tests_, failures_, errors_, cases_)
        .text();
  }

 private:
  // CI systems take two cases with one name for one.
  void add_case(const std::string& program, std::string name, const Markup& contents) {
    if (const int count = ++names_[{program, name}]; count > 1) name += fmt::format(" ({})", count);
    cases_.add("<testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", program, name, contents);
    ++tests_;
  }

  Markup problem(bool is_failure, std::string_view type, const std::string& message,
                 const std::string& text) {
    ++(is_failure ? failures_ : errors_);
    return Markup().add(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                        is_failure ? "failure" : "error", type, message, text);
  }

  void add_finding(const Finding& finding) {
    std::string title(name(finding.kind));
    if (!finding.locations.empty() && finding.locations.front().frame())
      title += " at " + place_of(finding.locations.front().frame());
    const Severity severity = finding.severity();
    add_case(finding.fuzzed ? finding.fuzzed->scenario : name_, title,
             severity == Severity::kWarning
                 ? Markup().add("<system-out>{}</system-out>", text_of(finding))
                 : problem(severity == Severity::kError, finding.cause_name(), finding.message,
                           text_of(finding)));
  }

  // Unless a finding says it already. An interrupted check has none.
  void add_verdict() {
    if (report_.verdict() == Verdict::kClean) {
      add_case(name_, "check", Markup().add("<system-out>{}</system-out>", summary_of(report_)));
    } else if (failures_ + errors_ == 0) {
      add_case(name_, "check",
               problem(false, "inconclusive", summary_of(report_), render_text(report_)));
    }
  }

  const Report& report_;
  std::string name_;
  Markup cases_;
  std::map<std::pair<std::string, std::string>, int> names_;
  size_t tests_ = 0;
  size_t failures_ = 0;
  size_t errors_ = 0;
};

}  // namespace

std::string render_junit(const Report& report) { return TestSuite(report).render(); }

}  // namespace fenceline
