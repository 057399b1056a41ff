// Where a world's streams come from, and where they go.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "../error.h"

namespace fenceline::device::detail {

// Ranks that share a GPU hang if two of their streams share a hardware queue. Fresh streams each
// get their own, but on an H100 that stops being so once streams are destroyed and made again. So
// theirs are kept for the process's next world.
class Streams {
 public:
  Streams(int gpu, bool keep) : gpu_(gpu), keep_(keep) {}

  hipStream_t at(int index) {
    hipStream_t& stream = by_index_[index];
    if (!stream && keep_) stream = take_spare();
    if (!stream) check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
  }

  void synchronize(Caller caller) const {
    for (const auto& [index, stream] : by_index_) check(hipStreamSynchronize(stream), caller);
  }

  void release() {
    for (const auto& [index, stream] : by_index_) {
      if (keep_) {
        const std::lock_guard lock(spares().mutex);
        spares().by_gpu[gpu_].push_back(stream);
      } else {
        (void)hipStreamDestroy(stream);
      }
    }
    by_index_.clear();
  }

 private:
  struct Spares {
    std::mutex mutex;
    std::map<int, std::vector<hipStream_t>> by_gpu;
  };

  static Spares& spares() {
    static Spares all;
    return all;
  }

  hipStream_t take_spare() const {
    const std::lock_guard lock(spares().mutex);
    std::vector<hipStream_t>& own = spares().by_gpu[gpu_];
    if (own.empty()) return nullptr;
    hipStream_t stream = own.back();
    own.pop_back();
    return stream;
  }

  int gpu_;
  bool keep_;
  std::map<int, hipStream_t> by_index_;
};

}  // namespace fenceline::device::detail
