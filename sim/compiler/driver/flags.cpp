#include "sim/compiler/driver/flags.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include "sim/support/compile_error.h"

namespace fenceline {
namespace {

std::vector<std::string> in_clangs_spelling(const std::vector<std::string>& given) {
  std::vector<std::string> words;
  for (size_t i = 0; i < given.size(); ++i) {
    std::string& word = words.emplace_back(given[i]);
    if (word == "--genco") word = "--offload-device-only";
    if (llvm::StringRef old = word; old.consume_front("--amdgpu-target="))
      word = "--offload-arch=" + old.str();
    if (word != "--offload-arch" && word != "--rocm-path") continue;
    if (++i == given.size()) refuse_request(word + " needs a value");
    word += "=" + given[i];
  }
  return words;
}

llvm::SmallVector<const char*> pointers_to(const std::vector<std::string>& words) {
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  return pointers;
}

}  // namespace

bool Flag::is(std::initializer_list<clang::options::ID> ids) const {
  return llvm::any_of(ids, [&](auto id) { return option.matches(id); });
}

std::vector<Flag> parse_flags(const std::vector<std::string>& given) {
  namespace options = clang::options;
  const std::vector<std::string> words = in_clangs_spelling(given);
  const llvm::SmallVector<const char*> pointers = pointers_to(words);
  const llvm::opt::InputArgList list(pointers.begin(), pointers.end());
  std::vector<Flag> flags;
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    const std::unique_ptr<llvm::opt::Arg> read = clang::getDriverOptTable().ParseOneArg(
        list, next, llvm::opt::Visibility(options::ClangOption));
    if (!read) refuse_request(words[first] + " needs a value");
    flags.push_back(
        {read->getOption(),
         llvm::join(llvm::SmallVector<llvm::StringRef>(llvm::ArrayRef(read->getValues())), ","),
         {words.begin() + first, words.begin() + next},
         read->getOption().hasFlag(options::LinkerInput)});
  }
  return flags;
}

std::vector<std::string> with_response_files(const std::vector<std::string>& arguments) {
  llvm::SmallVector<const char*> words = pointers_to(arguments);
  llvm::BumpPtrAllocator memory;
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words))
    refuse_request(toString(std::move(error)));
  return {words.begin(), words.end()};
}

}  // namespace fenceline
