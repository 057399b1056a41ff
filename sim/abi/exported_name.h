// The names under which the runtime offers libraries' calls.
#pragma once

#include <string>

namespace fenceline::abi {

// OpenMP's get a prefix, so that prebuilt libraries such as PyTorch keep their own OpenMP.
inline std::string exported_name(std::string_view call) {
  if (call.starts_with("__kmpc_")) return "fenceline" + std::string(call.substr(1));
  return (call.starts_with("omp_") ? "fenceline_" : "") + std::string(call);
}

}  // namespace fenceline::abi
