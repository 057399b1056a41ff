// What compiled device code calls for a plain access.
#include "sim/engine/gpu/plain_access.h"

#include "sim/runtime/port.h"

namespace fenceline {

FENCELINE_EXPORT void fenceline_read(SiteId site, uintptr_t address, uint64_t size) {
  if (size != 0) LaneAccess(*current_machine(), site).read(address, size);
}

FENCELINE_EXPORT void fenceline_read_strided(SiteId site, uintptr_t address, uint64_t size,
                                             int64_t stride, uint64_t count) {
  if (size == 0 || count == 0 ||
      LaneAccess(*current_machine(), site).read_strided(address, size, stride, count))
    return;
  for (; count > 0; --count, address += stride) fenceline_read(site, address, size);
}

FENCELINE_EXPORT void fenceline_write(SiteId site, uintptr_t address, uint64_t size,
                                      const void* data) {
  if (size != 0) LaneAccess(*current_machine(), site).write(address, size, data);
}

FENCELINE_EXPORT void fenceline_copy(SiteId site, uintptr_t to, uint64_t size, uintptr_t from) {
  if (size != 0) LaneAccess(*current_machine(), site).copy(to, from, size);
}

}  // namespace fenceline
