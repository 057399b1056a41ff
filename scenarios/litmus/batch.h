// Runs many instances of a test at once, while other workgroups keep the memory system busy.
#pragma once

#include <fenceline/device/error.h>
#include <fenceline/device/random.h>

#include <algorithm>
#include <map>

#include "tests.h"

namespace litmus {

using fenceline::device::check;
using fenceline::device::detail::backend::kWavefrontSize;

constexpr int kMostLoads = 4;
constexpr int kMostStride = 64;  // Words between neighbouring instances.
constexpr int kNoiseWords = 1 << 16;

// A troupe has a wavefront for each role, and an instance for each lane.
struct Batch {
  Shape shape = Shape::kMessagePassing;
  int roles = 0;
  int troupes = 1;
  int lanes = 1;
  int stride = 1;
  int shift = 0;     // Of y's place among its troupe's, against x's.
  int patience = 0;  // Polls for which a role waits for the others, so that they start together.
  int noisy_workgroups = 0;
  int gpu = 0;
  int gpus = 1;
  int* x = nullptr;
  int* y = nullptr;
  int* seen = nullptr;
  int* arrived = nullptr;
  int* noise = nullptr;
};

__device__ inline void make_noise(const Batch& batch) {
  namespace backend = fenceline::device::detail::backend;
  constexpr int kRounds = 32;
  unsigned place = (blockIdx.x * blockDim.x + threadIdx.x) * batch.stride;
  for (int round = 0; round < kRounds; ++round) {
    backend::store<Order::kRelaxed, Scope::kSystem>(batch.noise + place % kNoiseWords, round);
    place = place * 33 +
            backend::load<Order::kRelaxed, Scope::kSystem>(batch.noise + place * 7 % kNoiseWords);
  }
}

// Relaxed, so that it orders nothing.
__device__ inline void line_up(const Batch& batch, int* arrived, int lane) {
  namespace backend = fenceline::device::detail::backend;
  if (lane == 0) {
    backend::update<fenceline::device::detail::Update::kAdd, Order::kRelaxed, Scope::kSystem>(
        arrived, 1);
    for (int poll = 0; poll < batch.patience; ++poll) {
      if (backend::load<Order::kRelaxed, Scope::kSystem>(arrived) == batch.roles) break;
    }
  }
  backend::sync_wavefront();
}

template <Order O, Scope S>
__global__ void perform(Batch batch) {
  const int wavefront = (blockIdx.x * blockDim.x + threadIdx.x) / kWavefrontSize;
  const int lane = threadIdx.x % kWavefrontSize;
  const int troupe = wavefront / batch.roles;
  const int role = wavefront % batch.roles;
  if (troupe >= batch.troupes) return make_noise(batch);
  if (role % batch.gpus != batch.gpu || lane >= batch.lanes) return;
  if (batch.patience != 0) line_up(batch, batch.arrived + troupe * kMostStride, lane);
  const int first = troupe * batch.lanes;
  play<O, S>(batch.shape, role, batch.x + (first + lane) * batch.stride,
             batch.y + (first + (lane + batch.shift) % batch.lanes) * batch.stride,
             batch.seen + (first + lane) * kMostLoads);
}

template <Order O>
auto kernel_for(Scope scope) {
  if (scope == Scope::kWorkgroup) return perform<O, Scope::kWorkgroup>;
  return scope == Scope::kAgent ? perform<O, Scope::kAgent> : perform<O, Scope::kSystem>;
}

// The memory is GPU 0's. At system scope, the roles are on different GPUs if there are several.
class Stage {
 public:
  static constexpr int kMostGpus = 4;

  Stage(int gpus, int troupes, int lanes)
      : gpus_(std::min(gpus, kMostGpus)), batch_{.troupes = troupes, .lanes = lanes} {
    const size_t instances = static_cast<size_t>(troupes) * lanes;
    seen_.resize(instances * kMostLoads);
    words_ = (2 * instances + troupes) * kMostStride + seen_.size();
    for (int gpu = gpus_ - 1; gpu >= 0; --gpu) {
      check(hipSetDevice(gpu));
      if (gpu != 0) check(hipDeviceEnablePeerAccess(0, 0));
    }
    void* memory = nullptr;
    check(hipExtMallocWithFlags(&memory, (words_ + kNoiseWords) * sizeof(int),
                                hipDeviceMallocFinegrained));
    batch_.x = static_cast<int*>(memory);
    batch_.y = batch_.x + instances * kMostStride;
    batch_.arrived = batch_.y + instances * kMostStride;
    batch_.seen = batch_.arrived + troupes * kMostStride;
    batch_.noise = batch_.x + words_;
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { (void)hipFree(batch_.x); }

  // Each round has another layout and amount of noise.
  void stress(uint64_t round, int most_noise) {
    const auto draw = [&](int which, int most) {
      return fenceline::device::random_value(round, which, 0, most);
    };
    batch_.stride = kMostStride >> draw(0, 6);
    batch_.shift = draw(1, batch_.lanes - 1);
    batch_.patience = draw(2, 3) == 0 ? 0 : 2000;
    batch_.noisy_workgroups = most_noise / 4 * draw(3, 4);
  }

  // Adds each instance's outcome to the counts. One with a value that nobody stored counts as -1.
  void run(const Test& test, std::map<int, long>& counts) {
    check(hipMemsetAsync(batch_.x, 0,
                         (words_ + (batch_.noisy_workgroups != 0 ? kNoiseWords : 0)) * sizeof(int),
                         nullptr));
    // A load that never ran must not pass for one that read 0.
    check(hipMemsetAsync(batch_.seen, 0xff, seen_.size() * sizeof(int), nullptr));
    check(hipDeviceSynchronize());
    launch(test);
    check(hipMemcpy(seen_.data(), batch_.seen, seen_.size() * sizeof(int), hipMemcpyDeviceToHost));
    for (size_t first = 0; first < seen_.size(); first += kMostLoads) {
      int outcome = 0;
      for (int load = 0; load < test.facts().loads; ++load) {
        const int value = seen_[first + load];
        outcome |= value == 0 || value == 1 ? value << load : -1;
      }
      ++counts[outcome];
    }
  }

 private:
  void launch(const Test& test) {
    Batch batch = batch_;
    batch.shape = test.shape;
    batch.roles = test.facts().roles;
    batch.gpus = test.scope == Scope::kSystem ? std::min(gpus_, batch.roles) : 1;
    const int together = test.scope == Scope::kWorkgroup ? batch.roles : 1;
    const auto kernel = test.order == Order::kRelaxed  ? kernel_for<Order::kRelaxed>(test.scope)
                        : test.order == Order::kAcqRel ? kernel_for<Order::kAcqRel>(test.scope)
                                                       : kernel_for<Order::kSeqCst>(test.scope);
    for (batch.gpu = 0; batch.gpu < batch.gpus; ++batch.gpu) {
      check(hipSetDevice(batch.gpu));
      hipLaunchKernelGGL(kernel, batch.troupes * batch.roles / together + batch.noisy_workgroups,
                         together * kWavefrontSize, 0, nullptr, batch);
      check(hipGetLastError());
    }
    for (int gpu = batch.gpus - 1; gpu >= 0; --gpu) {
      check(hipSetDevice(gpu));
      check(hipDeviceSynchronize());
    }
  }

  int gpus_;
  Batch batch_;
  size_t words_ = 0;  // Those that start as 0, apart from the noise.
  std::vector<int> seen_;
};

}  // namespace litmus
