// A run's history in Chrome's trace format: a process for each GPU, and a thread for each lane.
#include "checkers/report/formats/formats.h"
#include "checkers/report/formats/json.h"
#include "checkers/report/formats/lanes.h"
#include "checkers/report/lines.h"

namespace fenceline {
namespace {

// The simulator has no real times, so marks stand this many microseconds apart.
constexpr size_t kPitch = 2;

class ChromeTrace {
 public:
  explicit ChromeTrace(const Diagram& history) : history_(history) {
    for (const Mark& mark : history.marks) threads_[Lane::of(mark)] = 0;
  }

  // One a line, without the brackets.
  std::string events() {
    add_lanes();
    for (size_t i = 0; i < history_.marks.size(); ++i) add_mark(i);
    for (const auto& [lane, start] : open_) add_slice(start, history_.marks.size(), "unfinished");
    size_t id = 0;
    for (const Arrow& arrow : history_.arrows) {
      const char* name = arrow.type == Arrow::Type::kMissing ? "not ordered" : "signal";
      // A flow must run forwards.
      const auto [first, second] = std::minmax(arrow.from, arrow.to);
      add(first, {{"ph", "s"}, {"name", name}, {"cat", name}, {"id", ++id}});
      add(second, {{"ph", "f"}, {"name", name}, {"cat", name}, {"id", id}, {"bp", "e"}});
    }
    return std::move(text_);
  }

 private:
  // A viewer takes a thread with its process's id for the main one, so the ids are kept apart.
  static constexpr uint32_t kFirstThread = 1000;

  static uint32_t process_of(const Lane& lane) { return lane.gpu ? *lane.gpu + 2 : 1; }

  void add(const Lane& lane, Json event) {
    event["pid"] = process_of(lane);
    event["tid"] = threads_.at(lane);
    text_ += (text_.empty() ? "\n" : ",\n") + to_text(event);
  }

  void add(size_t mark, Json event) {
    event["ts"] = mark * kPitch;
    add(Lane::of(history_.marks[mark]), std::move(event));
  }

  // Perfetto puts the id after a name, and "GPU 0 2" would read as two GPUs.
  void add_name(const Lane& lane, const char* what, const std::string& name) {
    add(lane, {{"ph", "M"}, {"name", what}, {"args", {{"name", "[" + name + "]"}}}});
  }

  void add_lanes() {
    std::string owner;
    uint32_t next = kFirstThread;
    for (auto& [lane, thread] : threads_) {
      thread = next++;
      if (std::exchange(owner, lane.owner()) != lane.owner()) add_name(lane, "process_name", owner);
      const std::string stream = lane.is_work ? Lane{lane.gpu, lane.index}.name() + ", " : "";
      add_name(lane, "thread_name", stream + lane.name());
      add(lane, {{"ph", "M"}, {"name", "thread_sort_index"}, {"args", {{"sort_index", thread}}}});
    }
  }

  void add_mark(size_t index) {
    const Mark& mark = history_.marks[index];
    if (mark.type == Mark::Type::kStart) {
      open_[Lane::of(mark)] = index;
    } else if (mark.type != Mark::Type::kEnd) {
      add_slice(index, index, mark.named ? "finding" : "synchronisation");
    } else if (const auto start = open_.extract(Lane::of(mark))) {
      add_slice(start.mapped(), index, "work");
    }
  }

  void add_slice(size_t first, size_t last, const char* category) {
    const Mark& mark = history_.marks[first];
    const Location& what = mark.what;
    Json arguments{{"by", describe(what.actor)}};
    if (const Frame* frame = what.frame())
      arguments.update({{"at", place_of(frame)}, {"source", frame->text}});
    if (!what.note.empty()) arguments["note"] = what.note;
    if (what.culprit) arguments["culprit"] = true;
    const std::string name = mark.type == Mark::Type::kStart
                                 ? work_of(*what.actor)
                                 : (mark.named ? "finding: " : "") + what.role;
    add(first, {{"ph", "X"},
                {"name", name},
                {"cat", category},
                {"dur", (last - first) * kPitch + 1},
                {"args", arguments}});
  }

  const Diagram& history_;
  std::map<Lane, uint32_t> threads_;
  std::map<Lane, size_t> open_;  // The start of what each stream is running.
  std::string text_;
};

}  // namespace

std::string render_trace(const Report& report) {
  const Json about{{"format", 1},
                   {"program", report.program},
                   {"verdict", summary_of(report)},
                   {"events_left_out", report.history.left_out},
                   {"cut_short", report.history_cut_short}};
  return fmt::format("{{\"traceEvents\":[{}\n],\"otherData\":{}}}\n",
                     ChromeTrace(report.history).events(), to_text(about));
}

}  // namespace fenceline
