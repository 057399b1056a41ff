// The C library's own functions, for the runtime that replaces some of them.
#pragma once

#include <dlfcn.h>

#include <cstdint>

// The definition of `name` that the runtime's hides.
#define FENCELINE_REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

// The linker puts these at both ends of the runtime's library.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start, _end;

namespace fenceline {

// Whether it is the runtime's own code or static data.
inline bool in_runtime(uintptr_t address) {
  return address >= reinterpret_cast<uintptr_t>(&__ehdr_start) &&
         address < reinterpret_cast<uintptr_t>(&_end);
}

}  // namespace fenceline
