#include "sim/compiler/builtins/supported.h"

#include <set>

#include "sim/compiler/builtins/assembly.h"
#include "sim/compiler/builtins/intrinsics.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/binaries.h"
#include "sim/support/compile_error.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kIntroduction = R"(# What is supported

`fenceline doctor --supported` prints this page from the tables in the compiler and the runtime.
Any other builtin, instruction or HIP call is refused by name and line. Some modes of those below
are refused too; [limits](limits.md#what-is-refused) has them.

## Builtins

A name that starts with a dot is an LLVM intrinsic: `.ds.bpermute` is `llvm.amdgcn.ds.bpermute`,
which `__builtin_amdgcn_ds_bpermute` becomes. Beside these, there are atomics and fences with any
order and scope, `s_barrier`, `s_waitcnt`, `printf`, the math library, and the intrinsics that
belong to no target. Of those that access memory, only copies, fills and, in an IR file,
`llvm.masked.*` are supported.
)";

std::string section(const std::string& heading, const std::set<std::string>& names) {
  constexpr size_t kWidth = 100;
  std::string text = "\n" + heading + "\n\n";
  std::string line;
  for (const std::string& name : names) {
    if (line.size() + name.size() + 3 > kWidth) text += std::exchange(line, "") + "\n";
    line += (line.empty() ? "`" : " `") + name + "`";
  }
  return text + line + "\n";
}

std::set<std::string> hip_calls() {
  std::set<std::string> names = exported_symbols(runtime_library());
  std::erase_if(names, [](const std::string& name) { return !name.starts_with("hip"); });
  if (names.empty())
    throw CompileError("fenceline: cannot read " + runtime_library().string() + "\n");
  return names;
}

}  // namespace

std::string supported_page() {
  std::string page = kIntroduction;
  for (const BuiltinFamily& family : builtin_families()) {
    std::set<std::string> names;
    for (const Builtin& builtin : family.builtins) {
      StringRef name = builtin.name;
      name.consume_front("llvm.amdgcn");
      names.emplace(name);
    }
    if (*family.title != '\0') page += section(std::string("### ") + family.title, names);
  }
  const std::vector<std::string> mnemonics = supported_mnemonics();
  return page + section("## Inline assembly", {mnemonics.begin(), mnemonics.end()}) +
         section("## HIP calls", hip_calls());
}

}  // namespace fenceline::compiler
