// Draws what a run did, as data for the renderers.
#pragma once

#include "checkers/causes/trace.h"
#include "checkers/findings.h"

namespace fenceline {

// A finding, and the trace's tick when it was made.
struct FindingAt {
  const Finding* finding = nullptr;
  size_t tick = 0;
};

// The finding's locations, with their launches and the synchronisation just before them.
Diagram draw_timeline(const Findings& findings, const Trace& trace, FindingAt found);

// The whole run, with these findings marked.
Diagram draw_history(const Findings& findings, const Trace& trace,
                     std::span<const FindingAt> found);

Diagram draw_wait_graph(const Findings& findings, const Stall& stall);

// Keeps only the frame that a report shows.
inline Mark make_mark(Mark::Type type, Location what, bool named = false) {
  if (const Frame* frame = what.frame()) what.stack = {*frame};
  return {type, std::move(what), named};
}

}  // namespace fenceline
