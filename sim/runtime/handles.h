// The objects of a library that the program knows by opaque handles.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <ranges>

namespace fenceline {

// Handles are small numbers that are never reused, so a stale one is always recognised.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    next_ += 16;
    objects_.emplace(next_, std::move(object));
    return std::bit_cast<Handle>(next_);
  }
  Object* find(Handle handle) {
    const auto found = objects_.find(std::bit_cast<uintptr_t>(handle));
    return found == objects_.end() ? nullptr : &found->second;
  }
  auto all() const { return std::views::values(objects_); }
  bool empty() const { return objects_.empty(); }
  template <class Predicate>
  void remove_if(const Predicate& is_gone) {
    std::erase_if(objects_, [&](const auto& entry) { return is_gone(entry.second); });
  }
  void remove(Handle handle) { objects_.erase(std::bit_cast<uintptr_t>(handle)); }

 private:
  uintptr_t next_ = 0x1000;
  std::map<uintptr_t, Object> objects_;
};

}  // namespace fenceline
