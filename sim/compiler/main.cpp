// The part of Fenceline that needs LLVM. It is a program of its own because loading LLVM takes
// longer, and more memory, than many checks do.
//
//   fenceline-llvm translate JOB                    takes a file that holds a packed Job
//   fenceline-llvm supported                        prints the page of what can be modelled
//   fenceline-llvm symbolize PROGRAM ADDRESS...     prints a manifest that has only frames
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <iostream>

#include "sim/abi/manifest.h"
#include "sim/compiler/builtins/supported.h"
#include "sim/compiler/driver/source_file.h"
#include "sim/compiler/translate.h"
#include "sim/support/files.h"
#include "sim/support/packing.h"

namespace fenceline {
namespace {

void print_frames(const std::string& program, std::span<const std::string> addresses) {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.PrintFunctions = llvm::DINameKind::ShortName;
  llvm::symbolize::LLVMSymbolizer symbolizer(options);
  Manifest stack;
  for (const std::string& address : addresses) {
    auto found = symbolizer.symbolizeInlinedCode(program, {std::stoull(address)});
    if (!found) {
      llvm::consumeError(found.takeError());
      continue;
    }
    for (uint32_t i = 0; i < found->getNumberOfFrames(); ++i) {
      const llvm::DILineInfo& line = found->getFrame(i);
      if (line.Line == 0) continue;
      stack.frames.push_back(
          SourceFile(line.FileName).frame(line.FunctionName, line.Line, line.Column));
    }
  }
  for (const uint8_t byte : encode_manifest(stack)) std::cout.put(static_cast<char>(byte));
}

void run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "translate") {
    translate(unpack<Translation, Translation>(bytes_of(read_file(words[1]))));
  } else if (words.size() == 1 && words[0] == "supported") {
    std::cout << compiler::supported_page();
  } else if (words.size() >= 2 && words[0] == "symbolize") {
    print_frames(words[1], std::span(words).subspan(2));
  } else {
    throw std::invalid_argument("this program is for fenceline's own use\n");
  }
}

}  // namespace
}  // namespace fenceline

int main(int argc, char** argv) {
  try {
    fenceline::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what();
    return 1;
  }
}
