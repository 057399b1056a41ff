// Text as JSON. A machine with GPUs may have no JSON library.
#pragma once

#include <string>
#include <string_view>

namespace fenceline::scenario::detail {

// With its quotes. A byte that is not UTF-8 becomes U+FFFD.
std::string as_json(std::string_view text);

}  // namespace fenceline::scenario::detail
