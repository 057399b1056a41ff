// Debian's HIP 5.2 header, with the types of data that HIP 6 and 7 have added to it.
#pragma once

#define HIP_C_64F                                                                                  \
  HIP_R_8I = 3, HIP_C_8I = 7, HIP_R_8U, HIP_C_8U, HIP_R_32I, HIP_C_32I, HIP_R_32U, HIP_C_32U,      \
  HIP_R_16BF, HIP_C_16BF, HIP_R_4I, HIP_C_4I, HIP_R_4U, HIP_C_4U, HIP_R_16I, HIP_C_16I, HIP_R_16U, \
  HIP_C_16U, HIP_R_64I, HIP_C_64I, HIP_R_64U, HIP_C_64U, HIP_R_8F_E4M3, HIP_R_8F_E5M2,             \
  HIP_R_8F_UE8M0, HIP_R_6F_E2M3, HIP_R_6F_E3M2, HIP_R_4F_E2M1, HIP_R_8F_E4M3_FNUZ = 1000,          \
  HIP_R_8F_E5M2_FNUZ, HIP_C_64F

#include_next <hip/library_types.h>

#undef HIP_C_64F
