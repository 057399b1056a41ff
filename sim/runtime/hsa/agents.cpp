// What HSA tells of the machine, which libraries ask as they start. Its other calls are refused.
#include <hsa/hsa_ext_amd.h>

#include "sim/runtime/messages/library_call.h"

using namespace fenceline;

namespace {

constexpr auto kAsks = LibraryCall::Kind::kQuery;

// The processor's handle, which those of the GPUs follow.
constexpr uint64_t kProcessorAgent = 1;
// A pool's handle is its agent's, above its flags.
constexpr uint64_t kPoolFlagBits = 8;

struct HsaUsers {
  uint64_t count = 0;
};

uint64_t& hsa_users(const LibraryCall& call) { return call.process.state<HsaUsers>().count; }

hsa_status_t check_agent(const LibraryCall& call, uint64_t agent) {
  if (hsa_users(call) == 0) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  return agent - kProcessorAgent <= call.machine.devices().size() ? HSA_STATUS_SUCCESS
                                                                  : HSA_STATUS_ERROR_INVALID_AGENT;
}

template <class Value>
hsa_status_t answer(const LibraryCall& call, void* out, const Value& value) {
  if (!out) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  call.give(static_cast<Value*>(out), value);
  return HSA_STATUS_SUCCESS;
}

}  // namespace

FENCELINE_EXPORT hsa_status_t hsa_init() {
  ++hsa_users({__func__, kAsks});
  return HSA_STATUS_SUCCESS;
}

FENCELINE_EXPORT hsa_status_t hsa_shut_down() {
  uint64_t& users = hsa_users({__func__, kAsks});
  if (users == 0) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  --users;
  return HSA_STATUS_SUCCESS;
}

FENCELINE_EXPORT hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void*),
                                                 void* data) {
  const LibraryCall call(__func__, kAsks);
  hsa_status_t status =
      visit ? check_agent(call, kProcessorAgent) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  for (uint64_t i = 0; status == HSA_STATUS_SUCCESS && i <= call.machine.devices().size(); ++i)
    status = visit({kProcessorAgent + i}, data);
  return status;
}

FENCELINE_EXPORT hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute,
                                                 void* out) {
  const LibraryCall call(__func__, kAsks);
  if (const hsa_status_t status = check_agent(call, agent.handle)) return status;
  if (attribute != HSA_AGENT_INFO_DEVICE) call.refuse("for anything but HSA_AGENT_INFO_DEVICE");
  return answer(call, out,
                agent.handle == kProcessorAgent ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU);
}

FENCELINE_EXPORT hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void*), void* data) {
  constexpr uint64_t kFine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  constexpr uint64_t kCoarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
  constexpr uint64_t kForArguments = kFine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  hsa_status_t status =
      visit ? check_agent({__func__, kAsks}, agent.handle) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  const auto pools = agent.handle == kProcessorAgent ? std::array{kFine, kForArguments, kCoarse}
                                                     : std::array{kCoarse, kFine, uint64_t{0}};
  for (const uint64_t flags : pools) {
    if (flags != 0 && status == HSA_STATUS_SUCCESS)
      status = visit({agent.handle << kPoolFlagBits | flags}, data);
  }
  return status;
}

FENCELINE_EXPORT hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                                           hsa_amd_memory_pool_info_t attribute,
                                                           void* out) {
  const LibraryCall call(__func__, kAsks);
  if (const hsa_status_t status = check_agent(call, pool.handle >> kPoolFlagBits)) return status;
  if (attribute == HSA_AMD_MEMORY_POOL_INFO_SEGMENT)
    return answer(call, out, HSA_AMD_SEGMENT_GLOBAL);
  if (attribute != HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)
    call.refuse("for anything but a pool's segment and its global flags");
  return answer(call, out, static_cast<uint32_t>(pool.handle % (1U << kPoolFlagBits)));
}
