// Where a world's streams come from, and where they go.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "../error.h"

namespace fenceline::device::detail {

// Ranks that share a GPU hang if two of their streams share a hardware queue. Fresh streams each
// get their own, but with CUDA that stops being so if their first work arrives at the same time, or
// once they are destroyed and made again. So they are started in turn, and kept for the next world.
class Streams {
 public:
  Streams(int gpu, bool keep) : gpu_(gpu), keep_(keep) {}

  hipStream_t at(int index) {
    if (!by_index_.contains(index)) by_index_.emplace(index, keep_ ? take_spare_or_make() : make());
    return by_index_.at(index);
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
    std::map<int, void*> word_by_gpu;  // For a new stream's first work.
  };

  static Spares& spares() {
    static Spares all;
    return all;
  }

  static hipStream_t make() {
    hipStream_t stream = nullptr;
    check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
  }

  // Only under the lock.
  hipStream_t make_and_start() const {
    void*& word = spares().word_by_gpu[gpu_];
    if (!word) check(hipExtMallocWithFlags(&word, sizeof(int), hipDeviceMallocFinegrained));
    hipStream_t stream = make();
    check(hipMemsetAsync(word, 0, sizeof(int), stream));
    check(hipStreamSynchronize(stream));
    return stream;
  }

  hipStream_t take_spare_or_make() const {
    const std::lock_guard lock(spares().mutex);
    std::vector<hipStream_t>& own = spares().by_gpu[gpu_];
    if (own.empty()) return make_and_start();
    hipStream_t stream = own.back();
    own.pop_back();
    return stream;
  }

  int gpu_;
  bool keep_;
  std::map<int, hipStream_t> by_index_;
};

}  // namespace fenceline::device::detail
