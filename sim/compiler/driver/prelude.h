// What `fenceline cc` puts before every HIP source.
#pragma clang system_header

#include <fenceline/device/backend/older_hip.h>

// HIP 5.2 declares this in the device pass only, so that no kernel which calls it would compile.
#ifndef __HIP_DEVICE_COMPILE__
__attribute__((device)) long long wall_clock64();
#endif

// Builtins of later compilers.
typedef unsigned __fenceline_b128 __attribute__((vector_size(16)));
extern "C" {
__attribute__((device)) __fenceline_b128
__builtin_amdgcn_global_load_b128(const __attribute__((address_space(1))) void*, const char*);
__attribute__((device)) void __builtin_amdgcn_global_store_b128(
    __attribute__((address_space(1))) void*, __fenceline_b128, const char*);
}
