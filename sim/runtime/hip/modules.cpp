#include "sim/runtime/hip/modules.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "sim/runtime/hip/launch.h"

using namespace fenceline;
using hip::Call;

namespace {

struct ModuleInstance {
  const LoadedModule* code = nullptr;
  DeviceId device{};
  std::map<std::string, hipFunction_t> functions;
};

struct Modules {
  Handles<hipModule_t, ModuleInstance> instances;
  std::map<std::string, const LoadedModule*> by_image;
  std::map<std::pair<const LoadedModule*, std::string>, void*> managed;
};

Modules& modules(const Call& call) { return call.process.state<Modules>(); }

// No size comes with an image, but an ELF file ends with its section headers.
size_t size_of_image(const Call& call, const char* image) {
  const auto starts_with = [&](std::string_view magic) {
    return std::strncmp(image, magic.data(), magic.size()) == 0;
  };
  Elf64_Ehdr header{};
  if (starts_with(ELFMAG)) std::memcpy(&header, image, sizeof header);
  if (header.e_machine == EM_AMDGPU || starts_with("__CLANG_OFFLOAD_BUNDLE__") ||
      starts_with("CCOB"))
    call.refuse("of machine code for a GPU; build the module with fenceline cc --genco");
  return header.e_shoff + size_t{header.e_shnum} * header.e_shentsize;
}

// The descriptor stays open, so that no two libraries have the same path.
const LoadedModule* open_image(const Call& call, const std::string& image) {
  const int file = memfd_create("module", MFD_CLOEXEC);
  if (write(file, image.data(), image.size()) != std::ssize(image)) return nullptr;
  return hip::open_code_object(call.process, fmt::format("/proc/{}/fd/{}", getpid(), file));
}

// Clang gives each a pointer of its name, and an initial value whose name has a suffix.
void create_managed_variables(const Call& call, const LoadedModule& code) {
  for (const VariableInfo& pointer : code.manifest.variables) {
    const auto initial = LoadedVariable::find(code, pointer.symbol + ".managed");
    if (!initial) continue;
    call.process.add_managed({*LoadedVariable::find(code, pointer.symbol),
                              &modules(call).managed[{&code, pointer.symbol}],
                              code.abi->variable_images[initial->index],
                              code.manifest.variables[initial->index].size});
  }
}

hipError_t load_image(Call& call, hipModule_t* module, const std::string& image) {
  const LoadedModule*& code = modules(call).by_image[image];
  if (!code) code = open_image(call, image);
  return hip::instantiate_module(call, module, code);
}

hipError_t load_data(std::string_view name, hipModule_t* module, const void* image) {
  Call call(name);
  if (!image) return call.fail(hipErrorInvalidValue, "the image is null");
  const auto* bytes = static_cast<const char*>(image);
  return load_image(call, module, {bytes, size_of_image(call, bytes)});
}

ModuleInstance* instance_of(Call& call, hipModule_t handle) {
  return call.find(modules(call).instances, handle, "the module", hipErrorInvalidHandle);
}

}  // namespace

const LoadedModule* hip::open_code_object(Process& process, const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  auto* module =
      static_cast<abi::Module*>(library ? dlsym(library, abi::kCodeObjectSymbol) : nullptr);
  return module && module->version == abi::kVersion ? &process.program().load(*module) : nullptr;
}

hipError_t hip::instantiate_module(Call& call, hipModule_t* module, const LoadedModule* code) {
  if (!code)
    return call.fail(hipErrorInvalidImage,
                     "it is not a code object from this version of fenceline cc");
  const LoadedModule& instance = call.process.image().another_instance(*code);
  create_managed_variables(call, instance);
  return call.give(module, modules(call).instances.add({&instance, call.host.device}));
}

FENCELINE_EXPORT hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  Call call(__func__);
  if (!call.require_given({module, path})) return call.error;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return call.fail(hipErrorFileNotFound, fmt::format("cannot open {}", path));
  std::string image;
  std::array<char, 1 << 14> piece{};
  for (ssize_t size = 0; (size = read(file, piece.data(), piece.size())) > 0;)
    image.append(piece.data(), size);
  close(file);
  if (image.size() < sizeof(Elf64_Ehdr) || size_of_image(call, image.c_str()) > image.size())
    return call.fail(hipErrorInvalidImage, fmt::format("{} is cut short", path));
  return load_image(call, module, image);
}

FENCELINE_EXPORT hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return load_data(__func__, module, image);
}

// The options are for NVIDIA's compiler, and AMD's runtime ignores them too.
FENCELINE_EXPORT hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image,
                                                unsigned /*count*/, hipJitOption* /*options*/,
                                                void** /*values*/) {
  return load_data(__func__, module, image);
}

FENCELINE_EXPORT hipError_t hipModuleUnload(hipModule_t handle) {
  Call call(__func__);
  const ModuleInstance* instance = instance_of(call, handle);
  if (!instance) return call.error;
  for (const auto& [symbol, function] : instance->functions)
    call.runtime.functions.remove(function);
  modules(call).instances.remove(handle);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t handle,
                                                 const char* symbol) {
  Call call(__func__, hip::kQuery);
  ModuleInstance* instance = instance_of(call, handle);
  if (!instance || !call.require_given({function, symbol})) return call.error;
  auto kernel = LoadedKernel::find(*instance->code, symbol);
  if (!kernel)
    return call.fail(hipErrorNotFound, fmt::format("the module has no kernel {}", symbol));
  kernel->loaded_on = instance->device;
  call.process.note_module_kernel(symbol);
  hipFunction_t& known = instance->functions[symbol];
  if (!known) known = call.runtime.functions.add(*kernel);
  return call.give(function, known);
}

FENCELINE_EXPORT hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size,
                                               hipModule_t handle, const char* symbol) {
  Call call(__func__, hip::kQuery);
  const ModuleInstance* instance = instance_of(call, handle);
  if (!instance || !call.require_given({symbol})) return call.error;
  const auto variable = LoadedVariable::find(*instance->code, symbol);
  if (!variable)
    return call.fail(hipErrorNotFound, fmt::format("the module has no variable {}", symbol));
  const auto managed = modules(call).managed.find({instance->code, symbol});
  const Allocation* allocation = call.machine.memory().address_space.find(
      managed != modules(call).managed.end()
          ? reinterpret_cast<uintptr_t>(managed->second)
          : call.process.context(instance->device).variables(*instance->code)[variable->index]);
  call.give_if_wanted(address, to_pointer(allocation->base));
  call.give_if_wanted(size, allocation->size);
  return hipSuccess;
}

FENCELINE_EXPORT hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* address) {
  Call call(__func__, hip::kQuery);
  const LoadedKernel* kernel = hip::kernel_of(call, address);
  return kernel ? call.give(function, call.runtime.functions.add(*kernel)) : call.error;
}
