#include "sim/compiler/device/relocatable.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

#include "sim/compiler/driver/translation.h"
#include "sim/support/compile_error.h"
#include "sim/support/files.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

class DeviceLinker {
 public:
  explicit DeviceLinker(LLVMContext& context) : context_(context) {}

  void add_file(const std::string& file) {
    file_ = file;
    const auto opened = checked(object::createBinary(file));
    const auto* archive = dyn_cast<object::Archive>(opened.getBinary());
    if (!archive) return add_object(*opened.getBinary(), false);
    Error error = Error::success();
    for (const object::Archive::Child& member : archive->children(error)) {
      if (auto binary = expectedToOptional(member.getAsBinary())) add_object(**binary, true);
    }
    if (error) fail(std::move(error));
  }

  std::unique_ptr<Module> linked;

 private:
  void add_object(const object::Binary& binary, bool in_archive) {
    const auto* object = dyn_cast<object::ObjectFile>(&binary);
    if (!object) return;
    for (const object::SectionRef& section : object->sections()) {
      if (checked(section.getName()) != kDeviceCodeSection) continue;
      const StringRef bitcode = checked(section.getContents());
      // Builds often name one archive twice.
      if (!seen_.insert(digest(bitcode.str())).second) continue;
      add_module(checked(parseBitcodeFile({bitcode, file_}, context_)), in_archive);
    }
  }

  void add_module(std::unique_ptr<Module> module, bool in_archive) {
    for (GlobalValue& value : module->global_values()) {
      if (!in_archive || !value.hasExternalLinkage() || value.isDeclaration()) continue;
      if (!archived_.insert(value.getName().str()).second)
        fail(createStringError("two members of archives define " + demangle(value.getName())));
      value.setLinkage(GlobalValue::WeakODRLinkage);
    }
    // The context's handler is told of any error.
    if (linked) {
      Linker::linkModules(*linked, std::move(module));
    } else {
      linked = std::move(module);
    }
  }

  [[noreturn]] void fail(Error error) const {
    throw CompileError("fenceline: cannot link the device code in " + file_ + ": " +
                       toString(std::move(error)) + "\n");
  }

  template <class T>
  T checked(Expected<T> result) const {
    if (!result) fail(result.takeError());
    return std::move(*result);
  }

  LLVMContext& context_;
  std::string file_;
  std::set<std::string> seen_;
  std::set<std::string> archived_;
};

}  // namespace

void keep_device_code(Module& host, const std::string& bitcode_file) {
  embedBufferInModule(host, {read_file(bitcode_file), bitcode_file}, kDeviceCodeSection, Align(8));
}

std::unique_ptr<Module> link_kept_code(const std::vector<std::string>& files,
                                       LLVMContext& context) {
  DeviceLinker linker(context);
  for (const std::string& file : files) linker.add_file(file);
  return std::move(linker.linked);
}

}  // namespace fenceline::compiler
