// How a manifest travels from the compiler to the runtime, inside the executable.
#pragma once

#include <span>

#include "sim/model/program.h"

namespace fenceline {

std::vector<uint8_t> encode_manifest(const Manifest& manifest);
Manifest decode_manifest(std::span<const uint8_t> bytes);

}  // namespace fenceline
