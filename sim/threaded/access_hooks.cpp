// What the compiler calls for plain accesses.
#include <cstring>

#include "sim/threaded/workgroup.h"

namespace fenceline::threaded {
namespace {

void report(const void* frame, const void* address, uint64_t size, bool writes) {
  if (Workgroup* own = Workgroup::current())
    own->access(frame, reinterpret_cast<uintptr_t>(address), size, writes);
}

}  // namespace

// Programs are compiled with -fsanitize=thread, and linked with these in place of its runtime.
extern "C" {

#define FENCELINE_HOOK(name, size, writes)                     \
  void __tsan_##name(const void* address) {                    \
    report(__builtin_frame_address(0), address, size, writes); \
  }
#define FENCELINE_HOOKS(size)                       \
  FENCELINE_HOOK(read##size, size, false)           \
  FENCELINE_HOOK(write##size, size, true)           \
  FENCELINE_HOOK(unaligned_read##size, size, false) \
  FENCELINE_HOOK(unaligned_write##size, size, true)

FENCELINE_HOOKS(1)
FENCELINE_HOOKS(2)
FENCELINE_HOOKS(4)
FENCELINE_HOOKS(8)
FENCELINE_HOOKS(16)

void __tsan_init() {}
void __tsan_vptr_read(void* /*pointer*/) {}
void __tsan_vptr_update(void* /*pointer*/, void* /*value*/) {}

void* __tsan_memmove(void* to, const void* from, size_t size) {
  report(__builtin_frame_address(0), from, size, false);
  report(__builtin_frame_address(0), to, size, true);
  return std::memmove(to, from, size);
}

[[gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void* to, const void* from, size_t size);

void* __tsan_memset(void* to, int byte, size_t size) {
  report(__builtin_frame_address(0), to, size, true);
  return std::memset(to, byte, size);
}
}

}  // namespace fenceline::threaded
