// Standard input, which every schedule gets from its start.
#pragma once

#include <poll.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "checkers/tool/worker/descriptor.h"

namespace fenceline {

// A file is opened anew for each. Anything else is recorded as schedules ask for more, so a pipe
// that nobody closes holds up only a program that reads it, and one that is not read keeps its
// bytes.
class Input {
 public:
  static constexpr size_t kMaxRecordedBytes = size_t{256} << 20;

  // This process's own. Null if that is /dev/null or closed.
  static std::shared_ptr<Input> standard();
  explicit Input(std::filesystem::path file, off_t start = 0)
      : file_(std::move(file)), start_(start) {}

  // As much as any schedule has read of it. Empty if that is more than kMaxRecordedBytes.
  std::optional<std::string> used() const;

  // One schedule's way to it.
  class Feed {
   public:
    // Without an input, it is at its end at once.
    explicit Feed(Input* input);
    Feed(const Feed&) = delete;
    ~Feed();

    int descriptor() const { return read_end_.get(); }
    // Passes on what it can without waiting, and returns what to wait for before the next call.
    pollfd pump();
    bool is_too_long() const { return position_ >= kMaxRecordedBytes; }

   private:
    size_t unread() const;

    Input* input_;
    Descriptor read_end_;
    Descriptor write_end_;  // Of a pipe, until the input has ended.
    size_t position_ = 0;
  };

 private:
  // Adds to the record without waiting.
  void look_ahead();

  const std::filesystem::path file_;  // Empty if it is recorded.
  const off_t start_;
  mutable std::mutex mutex_;
  std::string recorded_;
  size_t taken_ = 0;  // The rest of the record is still in the pipe that it comes from.
  size_t used_ = 0;
  bool ended_ = false;
};

}  // namespace fenceline
