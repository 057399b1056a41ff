// A wait-for graph: a column for each type of mark, with each waiter beside what it waits for.
#include <map>
#include <sstream>

#include "checkers/report/formats/lanes.h"
#include "checkers/report/formats/svg.h"

namespace fenceline {
namespace {

using svg::kLineHeight;
using svg::kMargin;
using svg::Point;

constexpr size_t kBoxLength = 34;  // In characters.
constexpr size_t kMaxNoteLines = 4;
constexpr Point kPadding{8, 5};
constexpr int kBoxWidth = kBoxLength * svg::kCharacterWidth + 2 * kPadding.x;
constexpr Point kGap{76, 14};
constexpr int kShift = 14;  // Keeps arrows that point back off those that point on.

constexpr std::array kColumns{Mark::Type::kBlockedHost, Mark::Type::kHeldWork, Mark::Type::kWait,
                              Mark::Type::kWriter};

// A box has no room for what is in brackets, such as where the memory was allocated.
std::string without_asides(const std::string& note) {
  std::string kept;
  int depth = 0;
  for (const char c : note) {
    if (c == '(' && (depth > 0 || kept.ends_with(' '))) ++depth;
    if (depth == 0) kept += c;
    if (c == ')' && depth > 0) --depth;
  }
  return kept;
}

std::vector<std::string> lines_of_box(const Location& what) {
  std::vector<std::string> lines{what.role};
  if (const auto& actor = what.actor) {
    lines[0] = actor->kind == ActivityKind::kHostThread
                   ? describe(actor)
                   : fmt::format("GPU {}: {}", actor->gpu, work_of(*actor));
  }
  if (what.frame()) lines.push_back(cut_start(svg::short_place(what), kBoxLength));
  const size_t most = lines.size() + kMaxNoteLines;
  lines.emplace_back();
  std::istringstream words(without_asides(what.note));
  for (std::string word; words >> word;) {
    if (length_of(lines.back()) + length_of(word) >= kBoxLength && lines.size() < most)
      lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
  for (std::string& line : lines) line = cut_end(line, kBoxLength);
  return lines;
}

class GraphPicture {
 public:
  explicit GraphPicture(const Diagram& graph) : graph_(graph) {
    // Arrows between host threads need room on the left.
    size_.x =
        std::ranges::any_of(graph.arrows,
                            [&](const Arrow& one) { return is_host(one.from) && is_host(one.to); })
            ? kGap.x
            : kMargin;
    for (const Mark::Type type : kColumns) {
      if (std::ranges::count(graph.marks, type, &Mark::type) != 0)
        lefts_[type] = std::exchange(size_.x, size_.x + kBoxWidth + kGap.x);
    }
    for (const Mark& mark : graph.marks)
      box_height_ =
          std::max<int>(box_height_, lines_of_box(mark.what).size() * kLineHeight + 2 * kPadding.y);
    place_rows();
  }

  Markup draw() const {
    Markup drawing;
    for (const Arrow& arrow : graph_.arrows)
      drawing.add("{}\n", svg::arrow(arrow.type, path_of(arrow)));
    for (uint32_t i = 0; i < graph_.marks.size(); ++i) draw_box(drawing, i);
    return svg::document(graph_, "Wait-for graph", size_, drawing);
  }

 private:
  bool is_host(uint32_t mark) const { return graph_.marks[mark].type == Mark::Type::kBlockedHost; }
  int left_of(uint32_t mark) const { return lefts_.at(graph_.marks[mark].type); }
  int middle_of(uint32_t mark) const { return tops_.at(mark) + box_height_ / 2; }

  // The first that waits for it shares its row. No box then stands in the way of an arrow.
  void place(uint32_t mark) {
    const int top = tops_[mark] = size_.y;
    for (const Arrow& arrow : graph_.arrows) {
      if (arrow.to == mark && !tops_.contains(arrow.from) && left_of(arrow.from) < left_of(mark))
        place(arrow.from);
    }
    size_.y = std::max(size_.y, top + box_height_ + kGap.y);
  }

  void place_rows() {
    size_.y = kMargin;
    for (const Mark::Type type :
         {Mark::Type::kWait, Mark::Type::kHeldWork, Mark::Type::kBlockedHost}) {
      for (uint32_t i = 0; i < graph_.marks.size(); ++i) {
        if (graph_.marks[i].type == type && !tops_.contains(i)) place(i);
      }
    }
    // Writers go level with the middle of those that wait for them.
    int free_from = kMargin;
    for (uint32_t i = 0; i < graph_.marks.size(); ++i) {
      if (tops_.contains(i)) continue;
      std::vector<int> tops;
      for (const Arrow& arrow : graph_.arrows) {
        if (arrow.to == i) tops.push_back(tops_.at(arrow.from));
      }
      tops_[i] = std::max(free_from, (std::ranges::min(tops) + std::ranges::max(tops)) / 2);
      free_from = tops_[i] + box_height_ + kGap.y;
    }
    size_.y = std::max(size_.y, free_from) - kGap.y / 2;
  }

  std::string path_of(const Arrow& arrow) const {
    Point from{left_of(arrow.from), middle_of(arrow.from)};
    Point to{left_of(arrow.to), middle_of(arrow.to)};
    if (from.x == to.x) {
      const int side = is_host(arrow.from) ? from.x : from.x + kBoxWidth;
      const int reach = std::min(kGap.x, kGap.x / 2 + std::abs(to.y - from.y) / 12);
      return fmt::format("M{0} {1}C{2} {1} {2} {3} {0} {3}", side, from.y - kShift,
                         is_host(arrow.from) ? side - reach : side + reach, to.y + kShift);
    }
    if (from.x < to.x) {
      const Point turn{to.x - kGap.x, from.y};
      return fmt::format("M{} {}H{}{}", from.x + kBoxWidth, from.y, turn.x, svg::bend(turn, to));
    }
    // Backwards, it passes any other column between two rows.
    from.y += kShift;
    to = {to.x + kBoxWidth, to.y + kShift};
    if (from.x - to.x == kGap.x)
      return fmt::format("M{} {}{}", from.x, from.y, svg::bend(from, to));
    const Point enter{from.x - kGap.x, tops_.at(arrow.to) + box_height_ + kGap.y / 2};
    const Point leave{to.x + kGap.x, enter.y};
    return fmt::format("M{} {}{}H{}{}", from.x, from.y, svg::bend(from, enter), leave.x,
                       svg::bend(leave, to));
  }

  void draw_box(Markup& drawing, uint32_t index) const {
    const Mark& mark = graph_.marks[index];
    drawing.add(R"svg(<g class="node" transform="translate({} {})">{})svg"
                R"(<rect class="box{}" width="{}" height="{}" rx="5"/>)",
                left_of(index), tops_.at(index), svg::tooltip(mark),
                mark.type == Mark::Type::kWait ? " wait" : "", kBoxWidth, box_height_);
    const std::vector<std::string> lines = lines_of_box(mark.what);
    int y = (box_height_ - static_cast<int>(lines.size()) * kLineHeight) / 2 - 3;
    for (const std::string& line : lines) {
      drawing.add(R"(<text class="{}" x="{}" y="{}">{}</text>)",
                  &line == lines.data() ? "strong" : "", kPadding.x, y += kLineHeight, line);
    }
    drawing.add("</g>\n");
  }

  const Diagram& graph_;
  std::map<Mark::Type, int> lefts_;
  std::map<uint32_t, int> tops_;
  int box_height_ = 0;
  Point size_;
};

}  // namespace

Markup wait_graph_svg(const Diagram& graph) { return GraphPicture(graph).draw(); }

}  // namespace fenceline
