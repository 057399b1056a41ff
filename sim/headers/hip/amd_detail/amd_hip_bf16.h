// Programs name this header in place of the public one.
#pragma once

#include <hip/hip_bf16.h>
