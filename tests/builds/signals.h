// A small project with device code in two files, for make and for CMake.
#pragma once

#include <hip/hip_runtime.h>

extern __device__ int sent;

__device__ void send(int* flag, bool releases);

void launch_pair(int* data, int* flag, bool releases);
