#include "sim/compiler/builtins/math_libraries.h"

#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>

#include "sim/compiler/driver/toolchain.h"
#include "sim/compiler/llvm_passes.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

const char* library_of(StringRef function) {
  if (function.starts_with("__ocml_")) return "ocml";
  if (!function.consume_front("__ockl_")) return nullptr;
  const std::array kPure{"mul24_", "mul_hi_", "clz_",      "ctz_",     "sadd_",   "sdot",
                         "udot",   "fdot2",   "popcount_", "add_sat_", "sub_sat_"};
  return any_of(kPure, [&](StringRef prefix) { return function.starts_with(prefix); }) ? "ockl"
                                                                                       : nullptr;
}

}  // namespace

bool is_in_runtime(StringRef function) {
  return function.starts_with("fenceline") || function.starts_with("__ockl_printf_") ||
         function.starts_with("__ockl_fprintf_");
}

bool MathLibraries::defines(StringRef function) {
  const char* library = library_of(function);
  if (!library) return false;
  std::unique_ptr<Module>& module = modules_[library];
  if (!module) module = load_lazily(device_library(library), context_);
  return module->getFunction(function) != nullptr;
}

void MathLibraries::link_into(Module& device) {
  for (auto& [name, module] : modules_) {
    // The runtime's own versions must not be replaced.
    for (Function& function : *module) {
      if (is_in_runtime(function.getName())) function.setName(function.getName() + ".unused");
    }
    module->setDataLayout(device.getDataLayout());
    Linker::linkModules(device, std::move(module), Linker::LinkOnlyNeeded);
  }
  // The oldest ISA with fast FMA keeps the libraries off instructions that are not modelled.
  for (GlobalVariable& option : device.globals()) {
    if (!option.getName().starts_with("__oclc_")) continue;
    uint64_t value = option.getName() == "__oclc_ISA_version" ? 9000 : 0;
    if (option.getName().contains("sqrt32") || option.getName().contains("size64")) value = 1;
    option.setInitializer(ConstantInt::get(option.getValueType(), value));
    option.setLinkage(GlobalValue::InternalLinkage);
  }
}

}  // namespace fenceline::compiler
