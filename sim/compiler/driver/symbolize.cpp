#include "sim/compiler/driver/symbolize.h"

#include "sim/abi/manifest.h"
#include "sim/compiler/driver/toolchain.h"
#include "sim/support/files.h"
#include "sim/support/scratch.h"

namespace fenceline {

std::vector<Frame> symbolize(const std::filesystem::path& program,
                             const std::vector<uint64_t>& addresses) {
  const ScratchFolder scratch;
  std::vector<std::string> command{llvm_program(), "symbolize", program};
  for (const uint64_t address : addresses) command.push_back(std::to_string(address));
  if (Subprocess(command, scratch / "frames").wait() != 0) return {};
  return decode_manifest(bytes_of(read_file(scratch / "frames"))).frames;
}

}  // namespace fenceline
