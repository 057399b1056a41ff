#include "checkers/report/formats/svg.h"

#include "checkers/report/lines.h"

namespace fenceline::svg {
namespace {

constexpr int kKeyArrowLength = 36;
constexpr int kKeyRow = 20;
constexpr int kLeastWidth = 480;

constexpr std::string_view kStyle = R"(<style>
.diagram text{font:11px "DejaVu Sans Mono",Menlo,Consolas,monospace;fill:#1f2328}
.diagram .strong{font-weight:bold}
.diagram .quiet text,.diagram text.quiet{fill:#59636e}
.diagram .label{text-anchor:middle;paint-order:stroke;stroke:#fff;stroke-width:4px;stroke-linejoin:round}
.diagram .rule{stroke:#d1d9e0}
.diagram .band{fill:#f0f3f6}
.diagram .span{fill:#d8e6f8;stroke:#7fa8dc}
.diagram .box{fill:#f6f8fa;stroke:#818b98}
.diagram .box.wait{fill:#fff1f0;stroke:#cf222e}
.diagram .shape{fill:#0a5cc2;stroke:#0a5cc2;stroke-width:2}
.diagram .quiet .shape{fill:#818b98;stroke:#818b98}
.diagram .shape.wait,.diagram .quiet .shape.wait{fill:#fff}
.diagram .shape.access{fill:#cf222e;stroke:#cf222e}
.diagram .culprit{fill:#fff3c4;stroke:#b35900;stroke-width:2}
.diagram text.broken{fill:#9a4a00;font-weight:bold}
.diagram .arrow{fill:none;stroke-width:1.6}
.diagram .missing{stroke-dasharray:7 4;stroke-width:2}
.diagram .may-wait{stroke-dasharray:2 4;stroke-linecap:round}
</style>)";

struct ArrowStyle {
  const char* name;
  const char* colour;
  const char* meaning;
};

// In the order of Arrow::Type.
constexpr auto kArrowStyles = std::to_array<ArrowStyle>({
    {"seen", "#0a5cc2", "from a signal to what read it"},
    {"missing", "#cf222e", "nothing orders these two accesses"},
    {"waits", "#1f2328", "waits for"},
    {"may-wait", "#8250df", "might end the wait, if it could go on"},
});

}  // namespace

std::string short_place(const Location& location) {
  const Frame* frame = location.frame();
  if (!frame) return {};
  return fmt::format("{}:{}", frame->file.substr(frame->file.rfind('/') + 1), frame->line);
}

Markup tooltip(const Mark& mark) {
  const Frame* frame = mark.what.frame();
  std::vector<std::string> lines{mark.what.role, frame ? place_of(frame) : "",
                                 describe(mark.what.actor), mark.what.note,
                                 frame ? frame->text : ""};
  std::erase(lines, "");
  return Markup().add("<title>{}</title>", fmt::format("{}", fmt::join(lines, "\n")));
}

Markup arrow(Arrow::Type type, const std::string& path) {
  const ArrowStyle& style = kArrowStyles[raw(type)];
  return Markup().add(
      R"svg(<path class="arrow {0}" stroke="{1}" marker-end="url(#{0})" d="{2}"/>)svg", style.name,
      style.colour, path);
}

std::string bend(Point from, Point to) {
  return fmt::format("C{0} {1} {0} {2} {3} {2}", (from.x + to.x) / 2, from.y, to.y, to.x);
}

Markup document(const Diagram& diagram, std::string_view title, Point size, const Markup& drawing) {
  Markup key;
  for (size_t i = 0; i < kArrowStyles.size(); ++i) {
    const auto type = static_cast<Arrow::Type>(i);
    if (std::ranges::count(diagram.arrows, type, &Arrow::type) == 0) continue;
    size.y += kKeyRow;
    key.add(
        R"(<marker id="{}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="9" markerHeight="9" )"
        R"(markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z" fill="{}"/></marker>)",
        kArrowStyles[i].name, kArrowStyles[i].colour);
    key.add(R"({}<text class="quiet" x="{}" y="{}">{}</text>)",
            arrow(type, fmt::format("M{} {}h{}", kMargin, size.y - 4, kKeyArrowLength)),
            2 * kMargin + kKeyArrowLength, size.y, kArrowStyles[i].meaning);
  }
  if (diagram.left_out != 0) {
    size.y += kKeyRow;
    key.add(R"(<text class="quiet" x="{}" y="{}">{} more are not drawn</text>)", kMargin, size.y,
            diagram.left_out);
  }
  size = {std::max(size.x, kLeastWidth), size.y + kMargin};
  // In a narrow page it shrinks by a fifth at most, and then scrolls.
  return Markup()
      .add(R"(<svg xmlns="http://www.w3.org/2000/svg" class="diagram" role="img" aria-label="{0}" )"
           R"(width="{1}" height="{2}" viewBox="0 0 {1} {2}" style="min-width:{3}px">)",
           title, size.x, size.y, size.x * 4 / 5)
      .add_trusted(kStyle)
      .add(
          "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}<g "
          "class=\"key\">{}</g>\n</svg>",
          drawing, key);
}

}  // namespace fenceline::svg
