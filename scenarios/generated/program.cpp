#include "program.h"

#include <fenceline/device/random.h>

#include <algorithm>
#include <stdexcept>

namespace fenceline::scenario::generated {
namespace {

using std::to_string;

constexpr int kFirstBound = 100;
// Floats hold every whole number up to here, so all sums are exact.
constexpr int64_t kExactBound = 1 << 24;

struct Kind {
  const char* name;
  int variants;
  std::vector<Link> links;
};

const Kind& kind_of(Action action) {
  using enum Link;
  static const std::array<Kind, 13> kKinds{{{"local", 1},
                                            {"all-reduce", 5},
                                            {"reduce-scatter", 1},
                                            {"all-gather", 2},
                                            {"all-to-all", 2},
                                            {"broadcast", 2},
                                            {"put-signal", 1, {kReady, kDone}},
                                            {"put-fence", 1, {kReady, kOrder, kDone}},
                                            {"put-quiet", 1, {kReady, kOrder, kDone}},
                                            {"stores", 1, {kReady, kOrder, kDone}},
                                            {"get", 1, {kReady, kDone}},
                                            {"get-quiet", 1, {kReady, kOrder, kDone}},
                                            {"get-between-barriers", 1, {kReady, kDone}}}};
  return kKinds[static_cast<int>(action)];
}

// Every action touches the first element of both of its buffers on some rank, and writes it on all.
bool conflict(const Step& a, const Step& b) {
  return a.destination == b.destination || a.destination == b.source || a.source == b.destination;
}

// Gives the last step a wait for each conflicting step that nothing else orders before it.
class Ordering {
 public:
  template <class Coin>
  void add(std::vector<Step>& steps, const Coin& coin) {
    Step& step = steps.back();
    const int index = static_cast<int>(steps.size()) - 1;
    Known known = of_stream_[step.stream];
    join(known, of_host_);
    // A later step may stand for an earlier one, and never the other way round.
    for (int earlier = index - 1; earlier >= 0; --earlier) {
      if (!conflict(steps[earlier], step) || known[steps[earlier].stream] > earlier) continue;
      step.waits.push_back({earlier, coin()});
      join(known, after_[earlier]);
      if (step.waits.back().on_host) join(of_host_, after_[earlier]);
    }
    known[step.stream] = index + 1;
    after_.push_back(of_stream_[step.stream] = known);
  }

 private:
  // For each stream, the number from which its steps may still be running.
  using Known = std::array<int, kStreams>;

  static void join(Known& into, const Known& more) {
    for (int i = 0; i < kStreams; ++i) into[i] = std::max(into[i], more[i]);
  }

  std::array<Known, kStreams> of_stream_{};
  Known of_host_{};
  std::vector<Known> after_;
};

// Element (row, column) of a rank's destination, given all ranks' buffers before the step.
float result_of(const Step& step, const std::vector<Values>& all, int rank, int row, int column) {
  const int ranks = static_cast<int>(all.size());
  const int width = ranks * kColumns;
  const auto source = [&](int of, int r, int c) { return all[of][step.source][r * width + c]; };
  const auto sum = [&](int r) {
    float total = 0;
    for (int of = 0; of < ranks; ++of) total += source(of, r, column);
    return total;
  };
  switch (step.action) {
    case Action::kLocal: return source(rank, row, column) + 1;
    case Action::kAllReduce: return sum(row);
    case Action::kReduceScatter:
      return row < kRows ? sum(rank * kRows + row)
                         : all[rank][step.destination][row * width + column];
    case Action::kAllGather: return source(row / kRows, row % kRows, column);
    case Action::kAllToAll:
      return source(column / kColumns, row, rank * kColumns + column % kColumns);
    case Action::kBroadcast: return source(step.root, row, column);
    default: return source((rank + ranks - 1) % ranks, row, column) + 1;
  }
}

}  // namespace

Program::Program(uint64_t seed, int length, int ranks) : ranks(ranks) {
  uint64_t draws = 0;
  const auto below = [&](int count) { return device::random_value(seed, draws++, 0, count - 1); };
  std::array<int64_t, kBuffers> bounds{};
  bounds.fill(kFirstBound);
  Ordering ordering;
  while (std::ssize(steps) < length) {
    Step& step = steps.emplace_back();
    step.source = below(kBuffers);
    step.destination = (step.source + 1 + below(kBuffers - 1)) % kBuffers;
    step.stream = below(kStreams);
    step.action = static_cast<Action>(below(static_cast<int>(Action::kGetBetweenBarriers) + 1));
    const bool sums = step.action == Action::kAllReduce || step.action == Action::kReduceScatter;
    if (sums && bounds[step.source] * ranks > kExactBound / 2) step.action = Action::kAllToAll;
    const int64_t bound = std::min(bounds[step.source] * (sums ? ranks : 1) + 1, kExactBound);
    bounds[step.destination] = std::max(bounds[step.destination], bound);
    step.variant = below(kind_of(step.action).variants);
    step.root = below(ranks);
    ordering.add(steps, [&] { return below(4) == 0; });
  }
}

int Program::edges() const {
  size_t count = 0;
  for (const Step& step : steps) count += step.waits.size() + kind_of(step.action).links.size();
  return static_cast<int>(count);
}

std::string Program::remove_edge(int edge) {
  for (size_t index = 0; index < steps.size(); ++index) {
    Step& step = steps[index];
    if (edge < std::ssize(step.waits)) {
      const int awaited = step.waits[edge].step;
      step.waits.erase(step.waits.begin() + edge);
      return "step " + to_string(index) + "'s wait for step " + to_string(awaited);
    }
    edge -= static_cast<int>(step.waits.size());
    const std::vector<Link>& links = kind_of(step.action).links;
    if (edge < std::ssize(links)) {
      step.omitted = links[edge];
      return "step " + to_string(index) + "'s " +
             std::array{"", "first wait", "fence, quiet or release",
                        "last wait"}[static_cast<int>(step.omitted)];
    }
    edge -= static_cast<int>(links.size());
  }
  throw std::out_of_range("the program has no such edge");
}

std::string Program::describe() const {
  std::string text;
  for (size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    text += "step " + to_string(index) + ": " + kind_of(step.action).name;
    if (kind_of(step.action).variants > 1) text += " (variant " + to_string(step.variant) + ")";
    text += " from buffer " + to_string(step.source) + " to " + to_string(step.destination) +
            " in stream " + to_string(step.stream);
    for (const Wait& wait : step.waits)
      text += (wait.on_host ? ", once the host has seen step " : ", after step ") +
              to_string(wait.step);
    text += "\n";
  }
  return text;
}

Values Program::first_values(int rank) const {
  Values values;
  for (int buffer = 0; buffer < kBuffers; ++buffer) {
    for (int i = 0; i < ranks * kRows * ranks * kColumns; ++i)
      values[buffer].push_back(
          static_cast<float>(device::random_value(rank * kBuffers + buffer, i, 1, kFirstBound)));
  }
  return values;
}

Values Program::last_values(int rank) const {
  std::vector<Values> all;
  for (int each = 0; each < ranks; ++each) all.push_back(first_values(each));
  const int width = ranks * kColumns;
  for (const Step& step : steps) {
    for (int each = 0; each < ranks; ++each) {
      std::vector<float>& destination = all[each][step.destination];
      for (int i = 0; i < std::ssize(destination); ++i)
        destination[i] = result_of(step, all, each, i / width, i % width);
    }
  }
  return all[rank];
}

}  // namespace fenceline::scenario::generated
