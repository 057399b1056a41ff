// A base for small objects of which there are millions.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

#include "sim/support/dcheck.h"

namespace fenceline {

// The first free object of each size. Processes that share their objects hand these to each other.
using PoolLists = std::array<void*, 32>;
inline PoolLists pool_lists{};

// Objects of type `T` lie side by side with no headers, and their memory is only ever reused for
// others of that size. For one thread at a time. A build with assertions does without the pool, so
// that a sanitizer sees each object.
template <class T>
class Pooled {
 public:
  static void* operator new(size_t size) {
    if (kAssertions) return ::operator new(size);
    if (!free_list()) add_slab();
    return std::exchange(free_list(), static_cast<Free*>(free_list())->next);
  }
  static void operator delete(void* object) {
    if (kAssertions) return ::operator delete(object);
    free_list() = ::new (object) Free{free_list()};
  }

 private:
  friend T;
  Pooled() = default;

  struct Free {
    void* next;
  };

  static void*& free_list() { return std::get<sizeof(T) / sizeof(void*)>(pool_lists); }

  [[gnu::noinline]] static void add_slab() {
    constexpr size_t kObjects = 4000 / sizeof(T);
    auto* const slab = static_cast<std::byte*>(::operator new(kObjects * sizeof(T)));
    for (size_t i = kObjects; i-- > 0;) operator delete(slab + i * sizeof(T));
  }
};

}  // namespace fenceline
