// What compiled device code calls for a plain access.
#include "sim/engine/gpu/plain_access.h"

#include "sim/engine/gpu/quick_access.h"
#include "sim/runtime/port.h"

namespace fenceline {
namespace {

[[gnu::always_inline]] inline QuickAccess quickly(SiteId site) {
  return {*current_machine(), *fenceline_port.lane, site};
}

[[gnu::noinline]] void read_slowly(SiteId site, uintptr_t address, uint64_t size) {
  LaneAccess(*current_machine(), site).read(address, size);
}

[[gnu::noinline]] void read_strided_slowly(SiteId site, uintptr_t address, uint64_t size,
                                           int64_t stride, uint64_t count) {
  if (count == 0 || LaneAccess(*current_machine(), site).read_strided(address, size, stride, count))
    return;
  for (; count > 0; --count, address += stride) read_slowly(site, address, size);
}

[[gnu::noinline]] void write_slowly(SiteId site, uintptr_t address, uint64_t size,
                                    const void* data) {
  LaneAccess(*current_machine(), site).write(address, size, data);
}

[[gnu::noinline]] void copy_slowly(SiteId site, uintptr_t to, uint64_t size, uintptr_t from) {
  LaneAccess(*current_machine(), site).copy(to, from, size);
}

}  // namespace

FENCELINE_EXPORT void fenceline_read(SiteId site, uintptr_t address, uint64_t size) {
  if (size != 0 && !quickly(site).read(address, size)) read_slowly(site, address, size);
}

FENCELINE_EXPORT void fenceline_read_strided(SiteId site, uintptr_t address, uint64_t size,
                                             int64_t stride, uint64_t count) {
  if (size != 0 && !quickly(site).read_strided(address, size, stride, count))
    read_strided_slowly(site, address, size, stride, count);
}

FENCELINE_EXPORT void fenceline_write(SiteId site, uintptr_t address, uint64_t size,
                                      const void* data) {
  if (size != 0 && !quickly(site).write(address, size)) write_slowly(site, address, size, data);
}

FENCELINE_EXPORT void fenceline_copy(SiteId site, uintptr_t to, uint64_t size, uintptr_t from) {
  if (size != 0 && !quickly(site).copy(to, from, size)) copy_slowly(site, to, size, from);
}

}  // namespace fenceline
