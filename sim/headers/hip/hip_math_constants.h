// The commonest of the constants that HIP 6 and 7 define.
#pragma once

#define HIP_INF_F __builtin_inff()
#define HIP_NAN_F __builtin_nanf("")
#define HIP_MIN_DENORM_F __FLT_DENORM_MIN__
#define HIP_MAX_NORMAL_F __FLT_MAX__
#define HIP_ZERO_F 0.0F
#define HIP_NEG_ZERO_F (-0.0F)
#define HIP_ONE_F 1.0F
#define HIP_PI_F 3.14159265F
#define HIP_L2E_F 1.44269504F
#define HIP_LN2_F 0.693147181F
#define HIP_INF __builtin_inf()
#define HIP_NAN __builtin_nan("")
#define HIP_PI 3.141592653589793
