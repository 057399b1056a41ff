// A generated program without one of its waits, fences, quiets or releases.
#include "../generated/perform.h"

namespace missing_edge {

using namespace fenceline::scenario;

const Integer kEdge{"edge", "The one to leave out", 0, {0, 1000}};

std::string refuse(const Arguments& arguments) {
  const int edges = generated::program_of(arguments).edges();
  return arguments[kEdge] < edges ? "" : "this program has " + std::to_string(edges) + " edges";
}

void body(Run& run) {
  generated::Program program = generated::program_of(run);
  const std::string edge = program.remove_edge(run[kEdge]);
  if (run.world.rank().index() == 0) std::printf("without %s\n", edge.c_str());
  generated::perform(run, program);
}

const Scenario kScenario({
    .name = "bug/missing-edge",
    .summary = "A generated program lacks one edge",
    .finding = "race/missing-stream-dependency",
    .least_ranks = 2,
    .parameters = {&generated::kProgram, &generated::kSteps, &kEdge},
    .refuse = refuse,
    .body = body,
});

}  // namespace missing_edge
