#include "sim/compiler/symbolize.h"

#include "sim/compiler/files.h"
#include "sim/compiler/scratch.h"
#include "sim/compiler/toolchain.h"
#include "sim/engine/manifest.h"

namespace fenceline {

std::vector<Frame> symbolize(const std::filesystem::path& program,
                             const std::vector<uint64_t>& addresses) {
  const ScratchFolder scratch;
  std::vector<std::string> command{llvm_program(), "symbolize", program};
  for (const uint64_t address : addresses) command.push_back(std::to_string(address));
  if (Process(command, scratch / "frames").wait() != 0) return {};
  return decode_manifest(bytes_of(read_file(scratch / "frames"))).frames;
}

}  // namespace fenceline
