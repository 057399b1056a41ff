// The number behind an id or an enumerator.
#pragma once

#include <type_traits>

namespace fenceline {

template <class Id>
constexpr auto raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

}  // namespace fenceline
