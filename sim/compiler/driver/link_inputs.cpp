#include "sim/compiler/driver/link_inputs.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace fenceline {

namespace {

std::vector<std::string> linker_words(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  const auto add = [&](llvm::StringRef word) {
    if (!words.empty() && (words.back() == "-L" || words.back() == "-l")) {
      words.back() += word;
    } else {
      words.emplace_back(word);
    }
  };
  for (llvm::StringRef argument : arguments) {
    if (argument.consume_front("-Wl,")) {
      llvm::for_each(llvm::split(argument, ','), add);
    } else if (argument != "-Xlinker") {
      add(argument);
    }
  }
  return words;
}

}  // namespace

std::vector<std::string> linked_files(const std::vector<std::string>& arguments) {
  namespace fs = std::filesystem;
  const std::vector<std::string> words = linker_words(arguments);
  std::vector<fs::path> folders;
  for (const std::string& word : words) {
    if (word.starts_with("-L")) folders.emplace_back(word.substr(2));
  }
  if (const char* variable = std::getenv("LIBRARY_PATH")) {
    for (const llvm::StringRef folder : llvm::split(variable, ':'))
      folders.emplace_back(folder.str());
  }

  std::vector<std::string> files;
  for (const std::string& word : words) {
    if (!word.starts_with('-') && fs::is_regular_file(word)) files.push_back(word);
    if (!word.starts_with("-l")) continue;
    const std::string name =
        word.starts_with("-l:") ? word.substr(3) : "lib" + word.substr(2) + ".a";
    const auto folder =
        llvm::find_if(folders, [&](const fs::path& one) { return fs::exists(one / name); });
    if (folder != folders.end()) files.push_back(*folder / name);
  }
  return files;
}

}  // namespace fenceline
