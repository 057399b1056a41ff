// The C library's own functions, for the runtime that replaces some of them.
#pragma once

#include <dlfcn.h>

// The definition of `name` that the runtime's hides.
#define FENCELINE_REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))
