#include "checkers/tool/worker/input.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <array>
#include <fstream>

namespace fenceline {
namespace {

// A pipe of one page is ready for more only once it is empty.
constexpr size_t kFeedBytes = 4096;

std::pair<Descriptor, Descriptor> make_pipe() {
  std::array ends{-1, -1};
  const int failed = pipe2(ends.data(), O_CLOEXEC);
  return {Descriptor(failed != 0 ? failed : ends[0]), Descriptor(ends[1])};
}

// A job in the background would be stopped for reading its terminal.
bool may_read_input() { return isatty(STDIN_FILENO) == 0 || tcgetpgrp(STDIN_FILENO) == getpgrp(); }

}  // namespace

std::shared_ptr<Input> Input::standard() {
  struct stat own{};
  struct stat null{};
  if (fstat(STDIN_FILENO, &own) != 0 ||
      (stat("/dev/null", &null) == 0 && S_ISCHR(own.st_mode) && own.st_rdev == null.st_rdev))
    return nullptr;
  if (!S_ISREG(own.st_mode)) return std::make_shared<Input>("");
  return std::make_shared<Input>("/proc/self/fd/0", lseek(STDIN_FILENO, 0, SEEK_CUR));
}

std::optional<std::string> Input::used() const {
  const std::lock_guard lock(mutex_);
  if (used_ > kMaxRecordedBytes) return std::nullopt;
  if (file_.empty()) return recorded_.substr(0, used_);
  std::string bytes(used_, '\0');
  std::ifstream file(file_, std::ios::binary);
  bytes.resize(file.seekg(start_).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

void Input::look_ahead() {
  std::array<char, kFeedBytes> bytes;
  if (taken_ < recorded_.size()) {
    if (read(STDIN_FILENO, bytes.data(), recorded_.size() - taken_) <= 0) ended_ = true;
    taken_ = recorded_.size();
  }
  pollfd source{STDIN_FILENO, POLLIN, 0};
  if (ended_ || poll(&source, 1, 0) <= 0 || !may_read_input()) return;
  const auto [copy, copier] = make_pipe();
  const bool copied = tee(STDIN_FILENO, copier.get(), bytes.size(), SPLICE_F_NONBLOCK) > 0;
  const ssize_t size = read(copied ? copy.get() : STDIN_FILENO, bytes.data(), bytes.size());
  ended_ = size <= 0;
  if (size > 0) recorded_.append(bytes.data(), size);
  if (!copied) taken_ = recorded_.size();
}

Input::Feed::Feed(Input* input) : input_(input) {
  if (input && input->file_.empty()) {
    std::tie(read_end_, write_end_) = make_pipe();
    fcntl(write_end_.get(), F_SETPIPE_SZ, kFeedBytes);
    return;
  }
  read_end_ = Descriptor(open(input ? input->file_.c_str() : "/dev/null", O_RDONLY | O_CLOEXEC));
  if (input) lseek(read_end_.get(), input->start_, SEEK_SET);
}

Input::Feed::~Feed() {
  if (!input_) return;
  const off_t used = input_->file_.empty() ? static_cast<off_t>(position_ - unread())
                                           : lseek(read_end_.get(), 0, SEEK_CUR) - input_->start_;
  const std::lock_guard lock(input_->mutex_);
  input_->used_ = std::max<size_t>(input_->used_, std::max<off_t>(used, 0));
}

size_t Input::Feed::unread() const {
  int size = 0;
  ioctl(read_end_.get(), FIONREAD, &size);
  return size;
}

pollfd Input::Feed::pump() {
  if (write_end_.get() < 0 || is_too_long()) return {.fd = -1};
  if (unread() != 0) return {write_end_.get(), POLLOUT, 0};
  const std::lock_guard lock(input_->mutex_);
  const std::string& recorded = input_->recorded_;
  if (position_ == recorded.size()) input_->look_ahead();
  if (position_ < recorded.size()) {
    const size_t size = std::min(kFeedBytes, recorded.size() - position_);
    position_ += std::max<ssize_t>(write(write_end_.get(), recorded.data() + position_, size), 0);
    return {write_end_.get(), POLLOUT, 0};
  }
  if (input_->ended_) write_end_ = {};
  return {input_->ended_ || !may_read_input() ? -1 : STDIN_FILENO, POLLIN, 0};
}

}  // namespace fenceline
