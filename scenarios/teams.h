// For scenarios in which every thread, every wavefront or every workgroup has its own message.
#pragma once

#include <fenceline/scenario/scenario.h>

namespace fenceline::scenario {

enum class TeamKind { kThread, kWavefront, kWorkgroup };

inline Choice<TeamKind> team_parameter() {
  return {
      "team", "Who makes each call", TeamKind::kWorkgroup, {"thread", "wavefront", "workgroup"}};
}

// Two workgroups, each with a whole wavefront and part of another.
constexpr int kTeamWorkgroups = 2;
constexpr int kTeamThreads = Wavefront::kLanes + 6;

template <Team Members>
constexpr int kTeamsPerWorkgroup = std::same_as<Members, Thread>      ? kTeamThreads
                                   : std::same_as<Members, Wavefront> ? 2
                                                                      : 1;
template <Team Members>
constexpr int kTeams = kTeamWorkgroups * kTeamsPerWorkgroup<Members>;

// From 0 to kTeams - 1.
template <Team Members>
__device__ int number_of(Members team) {
  const int first = Workgroup::index() - team.index();
  return static_cast<int>(blockIdx.x) * kTeamsPerWorkgroup<Members> +
         (std::same_as<Members, Wavefront> ? first / Wavefront::kLanes : first);
}

template <class Body>
void with_team(TeamKind kind, Body body) {
  switch (kind) {
    case TeamKind::kThread: return body(Thread{});
    case TeamKind::kWavefront: return body(Wavefront{});
    case TeamKind::kWorkgroup: return body(Workgroup{});
  }
}

}  // namespace fenceline::scenario
