// What the headers of HIP 5 and 6 expect of a compiler, and clang 22 no longer has. It goes before
// each source.
#pragma once
#pragma clang system_header

#if defined(__HIP__) && !defined(__AMDGCN_WAVEFRONT_SIZE)

#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_ballot_w32)
#define __AMDGCN_WAVEFRONT_SIZE__ 32
#else
#define __AMDGCN_WAVEFRONT_SIZE__ 64
#endif
#define __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__

__attribute__((device)) inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return 1 / x; }

typedef _Float16 __fenceline_2f16 __attribute__((ext_vector_type(2)));
__attribute__((device)) inline __fenceline_2f16 __llvm_amdgcn_rcp_2f16(__fenceline_2f16 x) {
  return 1 / x;
}

#endif
