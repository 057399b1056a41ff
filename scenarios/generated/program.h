// A random sequence of collectives and signalling patterns on shared buffers and streams, with just
// the edges that it needs: without any one of them, it has a race.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace fenceline::scenario::generated {

constexpr int kBuffers = 4;
constexpr int kStreams = 3;
// Every buffer has this many rows and columns for each rank.
constexpr int kRows = 2;
constexpr int kColumns = 3;

enum class Action {
  kLocal,
  kAllReduce,
  kReduceScatter,
  kAllGather,
  kAllToAll,
  kBroadcast,
  // The rest pass a buffer to the next rank, which adds 1 to each value.
  kPutSignal,
  kPutFence,
  kPutQuiet,
  kStores,
  kGet,
  kGetQuiet,
  kGetBetweenBarriers,
};

// The edges inside a signalling pattern.
enum class Link {
  kNone,
  kReady,  // The wait until the peer's buffer may be used.
  kOrder,  // The fence, the quiet or the release.
  kDone,   // The wait until the peer has finished with this rank's.
};

struct Wait {
  int step = 0;
  bool on_host = false;  // Otherwise the stream waits, for an event.
};

struct Step {
  Action action = Action::kLocal;
  int variant = 0;
  int root = 0;
  int source = 0;
  int destination = 0;
  int stream = 0;
  std::vector<Wait> waits;  // For steps in other streams.
  Link omitted = Link::kNone;
};

using Values = std::array<std::vector<float>, kBuffers>;

struct Program {
  // A longer one begins with the same steps.
  Program(uint64_t seed, int length, int ranks);

  int edges() const;
  // Takes the edge's number. Returns what it was, in words.
  std::string remove_edge(int edge);
  // One line for each step.
  std::string describe() const;

  Values first_values(int rank) const;
  Values last_values(int rank) const;

  int ranks;
  std::vector<Step> steps;
};

}  // namespace fenceline::scenario::generated
