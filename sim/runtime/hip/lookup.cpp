// Finding a call by its name.
#include <dlfcn.h>

#include "sim/runtime/hip/call.h"

using namespace fenceline;

FENCELINE_EXPORT hipError_t hipGetProcAddress(const char* name, void** function, int version,
                                              uint64_t /*flags*/,
                                              hipDriverProcAddressQueryResult* status) {
  constexpr int kHip6 = 600;
  hip::Call call(__func__, hip::kQuery);
  if (!call.require_given({name, function})) return call.error;
  std::string symbol = name;
  if (!symbol.starts_with("hip") && !symbol.starts_with("__hip")) {
    call.give_if_wanted(status, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    return call.fail(hipErrorInvalidValue, "HIP has no call of that name");
  }
  if (version >= kHip6 && (symbol == "hipGetDeviceProperties" || symbol == "hipChooseDevice"))
    symbol += "R0600";
  void* const found = dlsym(RTLD_DEFAULT, symbol.c_str());
  // To say that it is not there would send the program another way than on a GPU.
  if (!found) call.refuse("of " + symbol);
  call.give_if_wanted(status, HIP_GET_PROC_ADDRESS_SUCCESS);
  return call.give(function, found);
}
