#include "sim/compiler/driver/toolchain.h"

#include <cstring>

#include "sim/support/compile_error.h"
#include "sim/support/files.h"
#include "sim/support/system_limit.h"

namespace fenceline {

namespace fs = std::filesystem;

namespace {

constexpr uintmax_t kRoomForMessages = uintmax_t{16} << 20;

std::vector<std::string> clang_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), FENCELINE_CLANG);
  return arguments;
}

}  // namespace

fs::path device_library(const std::string& name) {
  return fs::path(FENCELINE_DEVICE_LIBRARIES) / (name + ".bc");
}

const fs::path& installation() {
  static const fs::path kFolder = fs::canonical("/proc/self/exe").parent_path().parent_path();
  return kFolder;
}

fs::path llvm_program() { return installation() / "lib" / FENCELINE_LLVM_PROGRAM; }

fs::path runtime_library() { return installation() / "lib" / FENCELINE_RUNTIME; }

fs::path beside_clang(const std::string& name) {
  return fs::path(FENCELINE_CLANG).parent_path() / name;
}

bool has_fused_multiply_add() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("f16c");
}

void fail_with_log(const fs::path& log, const std::string& more) {
  const std::string messages = read_file(log);
  const fs::path folder = log.parent_path();
  const bool has_room = messages.empty() ? fs::space(folder).available >= kRoomForMessages
                                         : messages.find(std::strerror(ENOSPC)) == messages.npos;
  const bool was_killed = messages.empty() || messages.find("Killed") != messages.npos ||
                          messages.find("CPU time limit") != messages.npos;
  if (const auto seconds = system_limit(RLIMIT_CPU); has_room && seconds && was_killed)
    refuse_request("the compiler was killed, most likely at the limit of " +
                   std::to_string(*seconds) + " s of processor time that ulimit -t sets");
  if (has_room) throw CompileError(messages + more);
  refuse_request("no space is left for the build's files, in " + folder.parent_path().string() +
                 " or beside its output; TMPDIR names another folder for the first");
}

Clang::Clang(const std::vector<std::string>& arguments, fs::path log)
    : log_(std::move(log)), process_(clang_command(arguments), {}, log_) {}

std::string Clang::messages() const { return read_file(log_); }

void Clang::require_success() {
  if (!wait()) fail();
}

}  // namespace fenceline
