// Messages between the processes of one user on one machine, over a Unix socket that has no file.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fenceline::device::detail {

class Descriptor {
 public:
  // Throws an Error that says what has failed, and why, if the number is negative.
  Descriptor(int number, const std::string& action);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

using Message = std::vector<std::string>;
using Deadline = std::chrono::steady_clock::time_point;

class Channel {
 public:
  // Nothing, if nobody has listened under that name by then.
  static std::optional<Channel> connect(const std::string& name, Deadline deadline);

  // That the other end has gone shows when it is next heard from.
  void send(const Message& message) const;
  void send(const Descriptor& file) const;
  Message receive() const;  // Empty once the other end has gone.
  Descriptor receive_file() const;

 private:
  friend class Listener;

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  Descriptor socket_;
};

class Listener {
 public:
  explicit Listener(const std::string& name);

  std::optional<Channel> accept(Deadline deadline) const;

 private:
  Descriptor socket_;
};

}  // namespace fenceline::device::detail
