// What compiled device code calls for a lane's plain access. Wave code falls back on these.
#pragma once

#include "sim/runtime/port.h"

namespace fenceline {

FENCELINE_EXPORT void fenceline_read(SiteId site, uintptr_t address, uint64_t size);
FENCELINE_EXPORT void fenceline_write(SiteId site, uintptr_t address, uint64_t size,
                                      const void* data);
FENCELINE_EXPORT void fenceline_read_strided_global(SiteId site, uintptr_t address, uint64_t size,
                                                    int64_t stride, uint64_t count,
                                                    abi::Shortcut* shortcut);
FENCELINE_EXPORT void fenceline_read_strided_lds(SiteId site, uintptr_t address, uint64_t size,
                                                 int64_t stride, uint64_t count, uint32_t variable);

}  // namespace fenceline
