#include "perform.h"

namespace generated_scenario {

using namespace fenceline::scenario;

const Scenario kScenario({
    .name = "generated",
    .summary = "A random sequence of collectives and signalling patterns",
    .parameters = {&generated::kProgram, &generated::kSteps},
    .body = [](Run& run) { generated::perform(run, generated::program_of(run)); },
});

}  // namespace generated_scenario
