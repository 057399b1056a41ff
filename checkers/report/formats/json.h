// JSON as the formats write it.
#pragma once

#include <nlohmann/json.hpp>

namespace fenceline {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fenceline
