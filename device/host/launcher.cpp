#include "launcher.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "../world.h"

namespace fenceline::device {
namespace {

struct Variables {
  const char* rank;
  const char* ranks;
  const char* ranks_on_machine;
};

// A launcher comes before those that it may run under.
constexpr std::array kLaunchers{
    Variables{"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"},
    Variables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    Variables{"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
    Variables{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"}};

int number_in(const char* variable, int least, int most) {
  const std::string_view text = std::getenv(variable);
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && number >= least && number <= most)
    return number;
  throw Error(std::string(variable) + " is '" + std::string(text) + "', and must be from " +
              std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace

std::optional<Launched> launched() {
  for (const auto& [rank, ranks, ranks_on_machine] : kLaunchers) {
    if (!std::getenv(rank) || !std::getenv(ranks)) continue;
    const int count = number_in(ranks, 1, kMaxRanks);
    if (const char* here = std::getenv(ranks_on_machine); here && here != std::to_string(count))
      throw Error("a world's ranks must be on one machine, but " + std::string(ranks_on_machine) +
                  " is " + here);
    return Launched{Rank(number_in(rank, 0, count - 1)), count};
  }
  return std::nullopt;
}

std::string detail::name_of_job() {
  const std::string prefix = "fenceline-" + std::to_string(geteuid()) + "-";
  if (const char* given = std::getenv("FENCELINE_WORLD")) return prefix + given;
  std::string marks;
  for (const char* variable : {"MASTER_PORT", "PMIX_NAMESPACE", "SLURM_JOB_ID", "SLURM_STEP_ID"}) {
    if (const char* value = std::getenv(variable)) marks += std::string(value) + ";";
  }
  return prefix + std::to_string(marks.empty() ? getppid() : std::hash<std::string>()(marks));
}

}  // namespace fenceline::device
