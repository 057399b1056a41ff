// The state of each part of the runtime, such as HIP's handles or the host's locks, by its type.
#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace fenceline {

class States {
 public:
  // It is made on first use.
  template <class State>
  State& state() {
    std::shared_ptr<void>& slot = states_[typeid(State)];
    if (!slot) slot = std::make_shared<State>();
    return *static_cast<State*>(slot.get());
  }

  template <class State>
  State* state_if_any() const {
    const auto found = states_.find(typeid(State));
    return found == states_.end() ? nullptr : static_cast<State*>(found->second.get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<void>> states_;
};

}  // namespace fenceline
