// The report as a page.
#include "checkers/report/formats/formats.h"
#include "checkers/report/formats/svg.h"
#include "checkers/report/lines.h"

namespace fenceline {
namespace {

constexpr uint32_t kLinesAround = 2;
constexpr size_t kMaxLineShown = 240;

// The policy forbids scripts and every request, whatever the page may hold.
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="generator" content="Fenceline )" FENCELINE_VERSION R"(">
<style>
body{font:15px/1.5 system-ui,sans-serif;color:#1f2328;background:#fff;max-width:1240px;margin:0 auto;padding:16px 24px;overflow-wrap:anywhere}
h1{font-size:22px;margin:8px 0}
h2{font-size:17px;margin:0 0 12px}
section{border-top:1px solid #d1d9e0;margin-top:24px;padding-top:20px}
code,pre{font:12.5px/1.5 "DejaVu Sans Mono",Menlo,Consolas,monospace;tab-size:4}
pre{margin:0;padding:6px 0;background:#f6f8fa;border-radius:6px;overflow-x:auto}
pre.text{padding:10px}
pre span{display:block;padding:0 10px;width:max-content;min-width:calc(100% - 20px)}
pre .here{background:#fff3c4}
pre i{display:inline-block;width:6ch;color:#59636e;font-style:normal;user-select:none}
figure{width:fit-content;max-width:100%;margin:16px 0;border:1px solid #d1d9e0;border-radius:6px;overflow-x:auto}
figure svg{display:block;max-width:100%;height:auto}
.badge{color:#fff;border-radius:4px;padding:2px 8px;margin-right:6px;font-size:14px;font-weight:600}
.error,.errors{background:#cf222e}.warning{background:#8250df}.inconclusive{background:#9a6700}.clean{background:#1a7f37}
.fix{background:#dafbe1;border-radius:6px;padding:8px 12px;margin:8px 0}
.place{margin:14px 0 4px}
.dim{color:#59636e}
.breaks{color:#9a4a00}
a{color:#0a5cc2}
</style>
)";

class Page {
 public:
  explicit Page(const ReadSource& read_source) : read_source_(read_source) {}

  std::string render(const Report& report) {
    const std::string title = report.program.empty() ? "Fenceline" : "Fenceline: " + report.program;
    page_.add_trusted(kHead).add("<title>{0}</title></head><body>\n<h1>{0}</h1>\n", title);
    page_.add(
        R"(<p id="verdict"><span class="badge {0}">{0}</span> {1} <span class="dim">{2}</span></p>)"
        "\n",
        name(report.verdict()), summary_of(report), setting_of(report));
    if (report.findings.size() > 1) add_contents(report.findings);
    for (size_t i = 0; i < report.findings.size(); ++i) add_finding(report.findings[i], i + 1);
    add_suppressions(report.suppressions);
    std::string tallies;
    for (const FuzzTally& tally : report.fuzzed) tallies += text_of(tally);
    add_text("What was tried", tallies);
    if (report.audit) add_text("Audit", text_of(*report.audit));
    return page_.add("</body></html>\n").text();
  }

 private:
  // A fuzzed case has a machine of its own.
  static std::string setting_of(const Report& report) {
    const std::string gpus = report.fuzzed.empty() ? "on " : "on up to ";
    return gpus + counted(report.gpus, "GPU") +
           (report.seed == 0 ? "" : fmt::format(", with seed {}", report.seed));
  }

  static Markup headline(const Finding& finding) {
    return Markup().add(R"(<span class="badge {0}">{0}</span> {1})", name(finding.severity()),
                        finding.message);
  }

  void add_contents(const std::vector<Finding>& findings) {
    page_.add("<nav><ol>\n");
    for (size_t i = 0; i < findings.size(); ++i) {
      page_.add("<li><a href=\"#finding-{}\">{}: {}</a></li>\n", i + 1,
                name(findings[i].severity()), findings[i].message);
    }
    page_.add("</ol></nav>\n");
  }

  void add_finding(const Finding& finding, size_t number) {
    page_.add("<section class=\"finding\" id=\"finding-{}\"><h2>{}</h2>\n", number,
              headline(finding));
    for (const std::string& fix : finding.fixes)
      page_.add("<p class=\"fix\"><b>Fix:</b> {}</p>\n", fix);
    if (!finding.diff.empty()) page_.add("<pre class=\"text\">{}</pre>\n", finding.diff);
    if (finding.trial)
      page_.add("<p><b>Rerun with this change:</b> {}</p>\n", describe(*finding.trial));
    if (finding.hardware) page_.add("<p><b>On MI300X:</b> {}</p>\n", describe(*finding.hardware));
    for (const std::string& note : finding.notes) page_.add("<p><b>Note:</b> {}</p>\n", note);
    if (const Diagram& diagram = finding.diagram; !diagram.marks.empty()) {
      page_.add("<figure>{}</figure>\n",
                finding.kind == Kind::kDeadlock ? wait_graph_svg(diagram) : timeline_svg(diagram));
    }
    add_locations(finding.locations);
    if (!finding.steps.empty()) {
      page_.add("<details><summary>Steps that led here</summary>\n");
      for (const Location& step : finding.steps) add_place(step);
      page_.add("</details>\n");
    }
    if (finding.fuzzed)
      page_.add("<p>Case: <code>fenceline run {}</code></p>\n", describe(*finding.fuzzed));
    if (finding.count > 1) page_.add("<p class=\"dim\">{} more like it.</p>\n", finding.count - 1);
    if (!finding.replay_file.empty())
      page_.add("<p>Replay: <code>fenceline replay {}</code></p>\n",
                shell_quoted(finding.replay_file));
    page_.add("</section>\n");
  }

  // Those at one line share its excerpt, as the ranks of a collective do.
  void add_locations(const std::vector<Location>& locations) {
    std::vector<std::string> shown;
    for (const Location& first : locations) {
      const std::string place = place_of(first.frame());
      if (std::ranges::count(shown, place) != 0) continue;
      shown.push_back(place);
      for (const Location& one : locations) {
        if (place_of(one.frame()) == place) add_place(one);
      }
      if (first.frame()) add_excerpt(*first.frame());
    }
  }

  void add_place(const Location& location) {
    page_.add(R"(<p class="place"><b>{}</b> <code>{}</code> <span class="dim">{}</span>)",
              location.role, place_of(location.frame()), describe(location.actor));
    if (!location.note.empty()) page_.add(" &middot; {}", location.note);
    if (location.culprit) page_.add(R"( <b class="breaks">&larr; the chain breaks here</b>)");
    const char* before = "<br>called from";
    for (const std::string& caller : callers_of(location)) {
      page_.add_trusted(R"(<small class="dim">)").add_trusted(std::exchange(before, " &larr;"));
      page_.add(" {}</small>", caller);
    }
    page_.add("</p>\n");
  }

  void add_excerpt(const Frame& frame) {
    const std::vector<std::string> lines = read_source_(frame);
    if (lines.empty() && frame.text.empty()) return;
    const auto add_line = [&](size_t number, const std::string& text) {
      page_.add("<span class=\"{}\"><i>{}</i>{}</span>", number == frame.line ? "here" : "", number,
                cut_end(text, kMaxLineShown));
    };
    page_.add("<pre>");
    if (lines.empty()) add_line(frame.line, frame.text);
    const size_t last = std::min<size_t>(frame.line + kLinesAround, lines.size());
    for (size_t number = std::max(frame.line, kLinesAround + 1) - kLinesAround; number <= last;
         ++number)
      add_line(number, lines[number - 1]);
    page_.add("</pre>\n");
  }

  void add_suppressions(const std::vector<SuppressionUse>& uses) {
    if (uses.empty()) return;
    page_.add("<section><h2>Suppressions</h2><ul>\n");
    for (const SuppressionUse& use : uses) {
      page_.add("<li><code>{}</code> {} <span class=\"dim\">({})</span></li>\n", use.place,
                use.reason, use.used ? counted(use.findings, "finding") : "matched nothing");
    }
    page_.add("</ul></section>\n");
  }

  void add_text(const char* heading, const std::string& text) {
    if (!text.empty())
      page_.add("<section><h2>{}</h2><pre class=\"text\">{}</pre></section>\n", heading, text);
  }

  const ReadSource& read_source_;
  Markup page_;
};

}  // namespace

std::string render_html(const Report& report, const ReadSource& read_source) {
  return Page(read_source).render(report);
}

}  // namespace fenceline
