// Runs the kernel that its second argument names, from the code object that its first names.
#include <hip/hip_runtime.h>

#include <cassert>
#include <fstream>
#include <sstream>

int main(int argc, char** argv) {
  if (argc != 3) return hipDestroyTextureObject(nullptr);
  std::ostringstream image;
  image << std::ifstream(argv[1]).rdbuf();
  hipModule_t modules[2];
  if (hipModuleLoad(modules, argv[1]) != hipSuccess ||
      hipModuleLoadData(modules + 1, image.str().data()) != hipSuccess)
    return 1;

  struct {
    char times = 2;
    double amount = 0.5;
  } packed;
  size_t size = sizeof packed;
  void* list[] = {&packed.times, &packed.amount};
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   HIP_LAUNCH_PARAM_END};
  const bool adds = std::string(argv[2]) == "add";
  for (hipModule_t module : modules) {
    hipFunction_t kernel = nullptr;
    hipDeviceptr_t address = nullptr;
    double total = 0;
    const bool listed = module == modules[0];
    (void)hipModuleGetFunction(&kernel, module, argv[2]);
    (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 1, adds ? 1 : 2, 1, 0, nullptr,
                                listed ? list : nullptr, listed ? nullptr : extra);
    (void)hipSetDevice(1);
    assert(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, list, nullptr) ==
           hipErrorInvalidDevice);
    (void)hipSetDevice(0);
    (void)hipModuleGetGlobal(&address, nullptr, module, "total");
    (void)hipMemcpyDtoH(&total, address, sizeof total);
    // Each load has variables of its own.
    assert(total == (adds ? 102 : 100));
    (void)hipModuleUnload(module);
    assert(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, list, nullptr) !=
           hipSuccess);
  }
}
