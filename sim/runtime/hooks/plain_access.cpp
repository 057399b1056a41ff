#include "sim/runtime/hooks/plain_access.h"

#include "sim/engine/gpu/plain_access.h"
#include "sim/engine/gpu/quick_access.h"

namespace fenceline {
namespace {

[[gnu::always_inline]] inline QuickAccess quickly() {
  return {*current_machine(), *fenceline_port.lane};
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

[[gnu::always_inline]] inline bool is_settled(SiteId site, bool writes) {
  return current_machine()->memory().settled.is_open(site, writes);
}

[[gnu::noinline]] void read_settled(SiteId site, uintptr_t address, uint64_t size) {
  if (!quickly().settle<ClaimKind::kRead>(site, address, size, nullptr))
    read_slowly(site, address, size);
}

[[gnu::noinline]] void write_settled(SiteId site, uintptr_t address, uint64_t size,
                                     const void* data) {
  if (!quickly().settle<ClaimKind::kWrite>(site, address, size, data))
    write_slowly(site, address, size, data);
}

[[gnu::noinline]] void read_uncoalesced(SiteId site, uintptr_t address, uint64_t size,
                                        abi::Shortcut* shortcut) {
  if (!quickly().read(address, size, shortcut) &&
      !quickly().somewhere_in_lds<ClaimKind::kRead>(address, size))
    read_slowly(site, address, size);
}

[[gnu::noinline]] void write_uncoalesced(SiteId site, uintptr_t address, uint64_t size,
                                         const void* data, abi::Shortcut* shortcut) {
  if (!quickly().write(address, size, shortcut) &&
      !quickly().somewhere_in_lds<ClaimKind::kWrite>(address, size))
    write_slowly(site, address, size, data);
}

// The site may be known to mean another variable than the one that it hits.
bool may_be_anywhere(SiteId site) { return current_machine()->sites()[site].shared_variable < 0; }

}  // namespace

FENCELINE_EXPORT __attribute__((noinline)) void fenceline_read(SiteId site, uintptr_t address,
                                                               uint64_t size) {
  if (size != 0 &&
      !(may_be_anywhere(site) && quickly().anywhere<ClaimKind::kRead>(site, address, size)))
    read_slowly(site, address, size);
}

FENCELINE_EXPORT void fenceline_read_strided(SiteId site, uintptr_t address, uint64_t size,
                                             int64_t stride, uint64_t count) {
  if (size != 0) read_strided_slowly(site, address, size, stride, count);
}

FENCELINE_EXPORT __attribute__((noinline)) void fenceline_write(SiteId site, uintptr_t address,
                                                                uint64_t size, const void* data) {
  if (size != 0 &&
      !(may_be_anywhere(site) && quickly().anywhere<ClaimKind::kWrite>(site, address, size)))
    write_slowly(site, address, size, data);
}

FENCELINE_EXPORT void fenceline_copy(SiteId site, uintptr_t to, uint64_t size, uintptr_t from) {
  if (size != 0 && !(may_be_anywhere(site) && quickly().copy(to, from, size)))
    copy_slowly(site, to, size, from);
}

// The same for a size that is not 0, in what is likely to be global memory.

FENCELINE_EXPORT void fenceline_read_global(SiteId site, uintptr_t address, uint64_t size,
                                            abi::Shortcut* shortcut) {
  if (is_settled(site, false)) return read_settled(site, address, size);
  if (!quickly().coalesce<ClaimKind::kRead>(site, address, size))
    read_uncoalesced(site, address, size, shortcut);
}

FENCELINE_EXPORT void fenceline_read_strided_global(SiteId site, uintptr_t address, uint64_t size,
                                                    int64_t stride, uint64_t count,
                                                    abi::Shortcut* shortcut) {
  if (!quickly().read({address, size, stride, count}, shortcut))
    read_strided_slowly(site, address, size, stride, count);
}

FENCELINE_EXPORT void fenceline_write_global(SiteId site, uintptr_t address, uint64_t size,
                                             const void* data, abi::Shortcut* shortcut) {
  if (is_settled(site, true)) return write_settled(site, address, size, data);
  if (!quickly().coalesce<ClaimKind::kWrite>(site, address, size))
    write_uncoalesced(site, address, size, data, shortcut);
}

// And in the site's shared variable.

FENCELINE_EXPORT void fenceline_read_lds(SiteId site, uintptr_t address, uint64_t size,
                                         uint32_t variable, abi::Shortcut* shortcut) {
  if (is_settled(site, false)) return read_settled(site, address, size);
  if (!quickly().in_lds<ClaimKind::kRead>(variable, address, size, shortcut))
    read_slowly(site, address, size);
}

FENCELINE_EXPORT void fenceline_read_strided_lds(SiteId site, uintptr_t address, uint64_t size,
                                                 int64_t stride, uint64_t count,
                                                 uint32_t variable) {
  if (!quickly().read_lds(variable, {address, size, stride, count}))
    read_strided_slowly(site, address, size, stride, count);
}

FENCELINE_EXPORT void fenceline_write_lds(SiteId site, uintptr_t address, uint64_t size,
                                          const void* data, uint32_t variable,
                                          abi::Shortcut* shortcut) {
  if (is_settled(site, true)) return write_settled(site, address, size, data);
  if (!quickly().in_lds<ClaimKind::kWrite>(variable, address, size, shortcut))
    write_slowly(site, address, size, data);
}

}  // namespace fenceline
