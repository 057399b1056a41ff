#include "checkers/tool/explore/python.h"

#include "checkers/report/input_error.h"
#include "sim/compiler/driver/cache.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"
#include "sim/support/scratch.h"

namespace fenceline {
namespace {

std::string launcher() { return installation() / "lib/fenceline/python/fenceline_launcher.py"; }

}  // namespace

bool is_script(const std::filesystem::path& file) {
  return file.extension() == ".py" || file.extension() == ".PY";
}

std::filesystem::path find_python(const std::string& name) {
  const ScratchFolder scratch;
  int status = 0;
  try {
    status = Subprocess({name, launcher(), "find"}, scratch / "path", scratch / "errors").wait();
  } catch (const std::runtime_error& error) {
    throw InputError(std::string(error.what()) + "; --python names the interpreter");
  }
  std::string errors = read_file(scratch / "errors");
  if (status != 0) throw InputError(errors.erase(errors.find_last_not_of('\n') + 1));
  return read_file(scratch / "path");
}

std::vector<std::string> command_for_script(const std::string& script,
                                            const std::vector<std::string>& flags,
                                            const std::filesystem::path& scratch) {
  std::string python = "python3";
  std::string target(kDefaultTarget);
  for (const std::string& flag : flags) {
    const std::string value = flag.substr(flag.find('=') + 1);
    if (flag.starts_with("--python=")) {
      python = value;
    } else if (flag.starts_with("--offload-arch=") && (value == "gfx942" || value == "gfx950")) {
      target = value;
    } else {
      throw InputError(flag + " does not apply to a script; --offload-arch takes gfx942 or gfx950");
    }
  }
  const std::filesystem::path cache = cache_folder();
  prune_cache(cache);
  return {find_python(python),
          launcher(),
          "start",
          installation(),
          scratch,
          cache.empty() ? scratch : std::filesystem::absolute(cache),
          target,
          script};
}

}  // namespace fenceline
