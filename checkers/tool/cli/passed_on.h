// The arguments that are not Fenceline's own. They are taken out before the rest is parsed.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace fenceline {

using Arguments = std::vector<std::string>;

// Removes and returns what follows "--".
inline Arguments take_tail(Arguments& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return {};
  Arguments tail(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return tail;
}

// Removes and returns the flags that are the compiler's or name the interpreter, keeping their
// order.
inline Arguments take_compile_flags(Arguments& arguments) {
  Arguments flags;
  Arguments rest;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "--python" && i + 1 < arguments.size()) {
      flags.push_back(word + "=" + arguments[++i]);
      continue;
    }
    const bool takes_value = word.size() >= 2 && word[0] == '-' &&
                             std::string_view("IDULl").find(word[1]) != std::string::npos;
    const bool is_whole = word.starts_with("-std=") || word.starts_with("--offload-arch=") ||
                          word.starts_with("--rocm-path=") || word.starts_with("-fgpu-") ||
                          word.starts_with("-fopenmp") || word.starts_with("--python=");
    if (!takes_value && !is_whole) {
      rest.push_back(word);
      continue;
    }
    flags.push_back(word);
    if (word.size() == 2 && i + 1 < arguments.size()) flags.push_back(arguments[++i]);
  }
  arguments = std::move(rest);
  return flags;
}

}  // namespace fenceline
