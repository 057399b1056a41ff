// An open file, which is closed with its owner.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace fenceline {

class Descriptor {
 public:
  Descriptor() = default;
  // Takes what a system call has returned, and throws std::system_error if that is a failure.
  explicit Descriptor(int number) : number_(number) {
    if (number < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a schedule");
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  // -1 if it has none.
  int get() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace fenceline
