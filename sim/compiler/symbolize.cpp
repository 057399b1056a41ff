#include "sim/compiler/symbolize.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include "sim/compiler/source_file.h"

namespace fenceline {

std::vector<Frame> symbolize(const std::filesystem::path& program,
                             const std::vector<uint64_t>& addresses) {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.PrintFunctions = llvm::DINameKind::ShortName;
  llvm::symbolize::LLVMSymbolizer symbolizer(options);
  std::vector<Frame> stack;
  for (const uint64_t address : addresses) {
    auto found = symbolizer.symbolizeInlinedCode(program.string(), {address});
    if (!found) {
      llvm::consumeError(found.takeError());
      continue;
    }
    for (uint32_t i = 0; i < found->getNumberOfFrames(); ++i) {
      const llvm::DILineInfo& line = found->getFrame(i);
      if (line.Line == 0) continue;
      stack.push_back(SourceFile(line.FileName).frame(line.FunctionName, line.Line, line.Column));
    }
  }
  return stack;
}

}  // namespace fenceline
