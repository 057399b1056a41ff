// What clang's start-up code tells the runtime about each unit.
#include "sim/runtime/hip/launch.h"
#include "sim/runtime/process.h"

using namespace fenceline;

namespace {

// What clang passes to __hipRegisterFatBinary. Its binary is the module's description.
struct FatBinaryWrapper {
  uint32_t magic;
  uint32_t version;
  const abi::Module* binary;
};

}  // namespace

std::set<const void*>& hip::machine_code_kernels() {
  static auto* const kKernels = new std::set<const void*>;
  return *kKernels;
}

// Null for machine code, whose library may be set up before the run begins.
FENCELINE_EXPORT const LoadedModule* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  if (!Process::current()) return nullptr;
  const auto& modules = Process::current()->program().modules;
  return modules.contains(wrapper->binary) ? modules.at(wrapper->binary) : nullptr;
}

FENCELINE_EXPORT void __hipUnregisterFatBinary(const LoadedModule* module) {
  if (module && Process::current()) Process::current()->program().open[module->number] = false;
}

// Clang passes further arguments to these three, which carry nothing that is needed.
FENCELINE_EXPORT int __hipRegisterFunction(const LoadedModule* module, const void* function,
                                           const char* symbol) {
  if (!module) {
    hip::machine_code_kernels().insert(function);
  } else if (const auto kernel = LoadedKernel::find(*module, symbol)) {
    Process::current()->program().kernels[function] = *kernel;
  }
  return 0;
}

FENCELINE_EXPORT void __hipRegisterVar(const LoadedModule* module, const void* address,
                                       const char* symbol) {
  if (const auto variable = module ? LoadedVariable::find(*module, symbol) : std::nullopt)
    Process::current()->program().variables[address] = *variable;
}

FENCELINE_EXPORT void __hipRegisterManagedVar(const LoadedModule* module, void** pointer,
                                              const void* initial_value, const char* symbol,
                                              size_t size) {
  if (!module) return;
  Machine& machine = *current_machine();
  const auto variable = LoadedVariable::find(*module, symbol);
  if (!variable) Process::of(machine).refuse(std::string("the managed variable ") + symbol);
  Process::current()->add_managed({*variable, pointer, initial_value, size});
}
