// The page that lists what can be modelled, made from the tables themselves.
#pragma once

#include <string>

namespace fenceline::compiler {

// In Markdown.
std::string supported_page();

}  // namespace fenceline::compiler
