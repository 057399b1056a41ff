// A timeline: lanes from top to bottom, and the run's order from left to right.
#include <map>

#include "checkers/report/formats/lanes.h"
#include "checkers/report/formats/svg.h"

namespace fenceline {
namespace {

using svg::kCharacterWidth;
using svg::kLineHeight;
using svg::kMargin;
using svg::Point;

constexpr int kOwnerWidth = 56;
constexpr int kGutter = 170;  // For the names of lanes.
constexpr size_t kLaneNameLength = 13;
constexpr size_t kLabelLength = 16;
constexpr size_t kWorkNameLength = 28;
constexpr int kStreamHeight = 26;
constexpr int kWorkHeight = 92;
constexpr int kAxis = 38;      // From the top of a lane to its marks.
constexpr int kRail = 31;      // Above the marks, where arrows pass them.
constexpr int kLeastStep = 6;  // Between any two marks, so that the order shows.
constexpr int kReach = 11;     // From a mark's centre to an arrow's end.

// In the order of Mark::Type, from kSignal. Each is drawn around the origin.
constexpr std::array kShapes{
    R"(<path class="shape signal" d="M-6 -6L7 0L-6 6z"/>)", R"(<circle class="shape wait" r="6"/>)",
    R"(<path class="shape fence" d="M-3 -7V7M3 -7V7"/>)",
    R"(<path class="shape barrier" d="M-1 -9h2V9h-2z"/>)",
    R"(<rect class="shape access" x="-6" y="-6" width="12" height="12"/>)"};

class TimelinePicture {
 public:
  explicit TimelinePicture(const Diagram& timeline) : timeline_(timeline), marks_(timeline.marks) {
    place_lanes();
    place_marks();
  }

  Markup draw() const {
    Markup drawing;
    draw_lanes(drawing);
    for (size_t i = 0; i < marks_.size(); ++i) {
      if (marks_[i].type == Mark::Type::kStart) draw_span(drawing, i);
    }
    for (const Arrow& arrow : timeline_.arrows)
      drawing.add("{}\n", svg::arrow(arrow.type, path_of(arrow)));
    for (size_t i = 0; i < marks_.size(); ++i) {
      if (!Lane::of(marks_[i]).is_stream()) draw_mark(drawing, i);
    }
    return svg::document(timeline_, "Timeline", size_, drawing);
  }

 private:
  static std::vector<std::string> labels_of(const Mark& mark) {
    std::vector<std::string> labels{mark.what.role,
                                    cut_start(svg::short_place(mark.what), kLabelLength)};
    const std::vector<uint32_t>& thread = mark.what.actor->thread;
    if (mark.named && !thread.empty())
      labels.push_back(fmt::format("thread {}", fmt::join(thread, ",")));
    return labels;
  }

  static std::string name_of_span(const Mark& start) {
    return cut_end(work_of(*start.what.actor), kWorkNameLength);
  }

  // The room that it needs on its left and on its right.
  static std::pair<int, int> extent_of(const Mark& mark) {
    if (mark.type == Mark::Type::kEnd) return {0, 0};
    if (mark.type == Mark::Type::kStart)
      return {0, length_of(name_of_span(mark)) * kCharacterWidth + kMargin};
    size_t length = mark.what.culprit ? kBreak.size() : 0;
    for (const std::string& label : labels_of(mark)) length = std::max(length, length_of(label));
    const int half = static_cast<int>(length) * kCharacterWidth / 2 + 2;
    return {half, half};
  }

  void place_lanes() {
    for (const Mark& mark : marks_) tops_[Lane::of(mark)] = 0;
    for (auto& [lane, top] : tops_) {
      top = size_.y;
      size_.y += lane.is_stream() ? kStreamHeight : kWorkHeight;
    }
  }

  bool is_unordered(size_t mark) const {
    return std::ranges::any_of(timeline_.arrows, [&](const Arrow& arrow) {
      return arrow.type == Arrow::Type::kMissing && (arrow.from == mark || arrow.to == mark);
    });
  }

  // The space above an unordered access is kept free for its arrow.
  void place_marks() {
    std::map<Lane, int> free_from;
    int x = kGutter;
    for (size_t i = 0; i < marks_.size(); ++i) {
      const Lane lane = Lane::of(marks_[i]);
      const auto [left, right] = extent_of(marks_[i]);
      x = std::max(x + kLeastStep,
                   free_from.try_emplace(lane, kGutter).first->second + left + kLeastStep);
      for (const Arrow& arrow : timeline_.arrows) {
        const uint32_t other = std::min(arrow.from, arrow.to);
        if (std::max(arrow.from, arrow.to) == i)
          x = std::max(x, xs_[other] + extent_of(marks_[other]).second + left + 2 * kReach);
      }
      if (is_unordered(i)) {
        for (const auto& [other, free] : free_from) {
          if (other < lane) x = std::max(x, free + kLeastStep);
        }
        for (const auto& [other, top] : tops_) {
          if (other < lane) free_from[other] = x;
        }
      }
      xs_.push_back(x);
      free_from[lane] = x + right;
      size_.x = std::max(size_.x, x + right + kMargin);
    }
  }

  Point centre_of(size_t mark) const {
    return {xs_[mark], tops_.at(Lane::of(marks_[mark])) + kAxis};
  }

  void draw_lanes(Markup& drawing) const {
    std::string owner;
    for (const auto& [lane, top] : tops_) {
      const int y = top + (lane.is_stream() ? kStreamHeight / 2 : kAxis);
      if (lane.is_stream())
        drawing.add(R"(<rect class="band" y="{}" width="100%" height="{}"/>)", top, kStreamHeight);
      if (std::exchange(owner, lane.owner()) != lane.owner()) {
        drawing.add(
            R"(<path class="rule" d="M0 {}.5H{}"/><text class="strong" x="{}" y="{}">{}</text>)",
            top, size_.x, kMargin, y + 4, owner);
      }
      drawing.add(R"(<text class="lane" x="{}" y="{}">{}</text>)",
                  kMargin + kOwnerWidth + (lane.is_work ? kCharacterWidth : 0), y + 4,
                  cut_end(lane.name(), kLaneNameLength));
      if (!lane.is_stream())
        drawing.add(R"(<path class="rule" d="M{} {}H{}"/>)", kGutter, y, size_.x);
      drawing.add("\n");
    }
  }

  // One that has not ended runs off the edge.
  void draw_span(Markup& drawing, size_t start) const {
    const Lane lane = Lane::of(marks_[start]);
    size_t end = start + 1;
    while (end < marks_.size() && Lane::of(marks_[end]) != lane) ++end;
    const int top = tops_.at(lane);
    drawing.add(R"(<g>{}<rect class="span" x="{}" y="{}" width="{}" height="{}" rx="3"/>)"
                R"(<text x="{}" y="{}">{}</text></g>)"
                "\n",
                svg::tooltip(marks_[start]), xs_[start], top + 4,
                (end < marks_.size() ? xs_[end] : size_.x) - xs_[start], kStreamHeight - 8,
                xs_[start] + kMargin / 2, top + kStreamHeight / 2 + 4, name_of_span(marks_[start]));
  }

  std::string path_of(const Arrow& arrow) const {
    Point from = centre_of(arrow.from);
    Point to = centre_of(arrow.to);
    if (arrow.type == Arrow::Type::kMissing) {
      return fmt::format("M{} {}V{}H{}V{}", from.x, from.y - kReach, std::min(from.y, to.y) - kRail,
                         to.x, to.y - kReach);
    }
    if (from.y == to.y) {
      return fmt::format("M{0} {1}C{0} {2} {3} {2} {3} {1}", from.x, from.y - kReach + 2,
                         from.y - kRail, to.x);
    }
    const int across = to.x > from.x ? kReach : -kReach;
    from.x += across;
    to.x -= across;
    return fmt::format("M{0} {1}C{2} {1} {0} {3} {2} {3}", from.x, from.y, to.x, to.y);
  }

  void draw_mark(Markup& drawing, size_t index) const {
    const Mark& mark = marks_[index];
    const Point at = centre_of(index);
    drawing.add(R"svg(<g class="mark{}" transform="translate({} {})">{})svg",
                mark.named ? "" : " quiet", at.x, at.y, svg::tooltip(mark));
    if (mark.what.culprit)
      drawing.add(R"(<circle class="culprit" r="11"/><text class="label broken" y="-16">{}</text>)",
                  kBreak);
    drawing.add_trusted(kShapes[raw(mark.type) - raw(Mark::Type::kSignal)]);
    int y = 9;
    for (const std::string& label : labels_of(mark)) {
      const bool strong = mark.named && y < kLineHeight;
      drawing.add(R"(<text class="label{}" y="{}">{}</text>)", strong ? " strong" : "",
                  y += kLineHeight - 1, label);
    }
    drawing.add("</g>\n");
  }

  static constexpr std::string_view kBreak = "breaks here";

  const Diagram& timeline_;
  const std::vector<Mark>& marks_;
  std::map<Lane, int> tops_;
  std::vector<int> xs_;  // For each mark.
  Point size_;
};

}  // namespace

Markup timeline_svg(const Diagram& timeline) { return TimelinePicture(timeline).draw(); }

}  // namespace fenceline
