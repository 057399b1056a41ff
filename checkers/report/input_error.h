// A fault in what the user gave: a flag or a file.
#pragma once

#include <stdexcept>

namespace fenceline {

// The message is one line that names the input and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fenceline
