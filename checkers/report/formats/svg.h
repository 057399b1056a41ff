// Diagrams as pictures. Each is a whole SVG document, and can also stand inside a page.
#pragma once

#include "checkers/report/diagram.h"
#include "checkers/report/formats/markup.h"

namespace fenceline {

Markup timeline_svg(const Diagram& timeline);
Markup wait_graph_svg(const Diagram& graph);

// What the two are drawn with. All their text is in one fixed-width font.
namespace svg {

constexpr int kCharacterWidth = 7;
constexpr int kLineHeight = 14;
constexpr int kMargin = 12;

struct Point {
  int x = 0;
  int y = 0;
};

// "ring.hip:17", without its folder, or nothing.
std::string short_place(const Location& location);
// All that is known of the mark, for a reader who points at it.
Markup tooltip(const Mark& mark);

// `path` is in SVG's own syntax.
Markup arrow(Arrow::Type type, const std::string& path);
// Leaves `from` and reaches `to` level. To be put after a path that ends at `from`.
std::string bend(Point from, Point to);

// Adds the style, and below the drawing a key to the diagram's arrows.
Markup document(const Diagram& diagram, std::string_view title, Point size, const Markup& drawing);

}  // namespace svg
}  // namespace fenceline
