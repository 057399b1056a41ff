#include "sim/support/subprocess.h"

#include <llvm/Support/Program.h>

#include <csignal>

namespace fenceline {

Subprocess::Subprocess(const std::vector<std::string>& command, const std::filesystem::path& output,
                       const std::filesystem::path& errors) {
  // LLVM does not empty a file that is there.
  const auto redirect = [](const std::filesystem::path& file) -> std::optional<llvm::StringRef> {
    if (file.empty()) return std::nullopt;
    std::filesystem::remove(file);
    return file.native();
  };
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  std::string why = program.getError().message();
  if (program) {
    const std::vector<llvm::StringRef> words(command.begin(), command.end());
    process_ = llvm::sys::ExecuteNoWait(*program, words, std::nullopt,
                                        {std::nullopt, redirect(output), redirect(errors)}, 0, &why)
                   .Pid;
  }
  if (process_ == 0) throw std::runtime_error("cannot run " + command.front() + ": " + why);
}

Subprocess::~Subprocess() {
  if (process_ != 0) kill(process_, SIGKILL);
  wait();
}

int Subprocess::wait() {
  if (process_ == 0) return status_;
  llvm::sys::ProcessInfo running;
  running.Pid = running.Process = std::exchange(process_, 0);
  return status_ = std::max(llvm::sys::Wait(running, std::nullopt).ReturnCode, -1);
}

}  // namespace fenceline
