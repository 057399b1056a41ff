// Formats what a kernel passes to printf.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>

namespace fenceline {

// Integers and pointers arrive widened to 64 bits, and floating-point values as a double's bits.
using PrintfArgument = std::variant<uint64_t, std::string>;

std::string format_printf(std::string_view format, std::span<const PrintfArgument> arguments);

}  // namespace fenceline
