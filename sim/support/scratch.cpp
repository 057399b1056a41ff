#include "sim/support/scratch.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

namespace fenceline {

// createUniqueDirectory would also replace each % in TMPDIR, and open the folder to the group.
ScratchFolder::ScratchFolder() {
  llvm::SmallString<32> name;
  llvm::sys::fs::createUniquePath("fenceline-%%%%%%%%%%%%", name, false);
  path_ = std::filesystem::temp_directory_path() / name.c_str();
  if (const auto error =
          llvm::sys::fs::create_directory(path_.string(), false, llvm::sys::fs::owner_all))
    throw std::system_error(error, "cannot create " + path_.string());
}

ScratchFolder::~ScratchFolder() { llvm::sys::fs::remove_directories(path_.string()); }

}  // namespace fenceline
