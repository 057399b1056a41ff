// Attention for one new position of each sequence, over a cache that is spread across the ranks.
//
// Each split of each rank gives a partial result: the largest of its scores, the sum of
// exp(score - largest), and its values summed with those weights. Every rank gets all of them, and
// merges them. A query is one head of one sequence, and has a flag and a row of scratch for each
// partial result.
#pragma once

#include <cfloat>
#include <cmath>

#include "scan.h"

namespace fenceline::kernels::detail {

template <class T>
using FlashDecodeJob = JobOn<FlashDecodeOperands<T>>;

// Not minus infinity, since the difference of two of those is not a number.
constexpr float kNoScore = -FLT_MAX;

// A row of scratch.
struct Partial {
  static constexpr int kExtraColumns = 2;

  __device__ Partial(const Context& job, int query, int part)
      : values(job.scratch_matrix<float>().at(query * job.signals_in_call + part, 0)),
        largest(values + job.attention.head_size),
        sum(largest + 1) {}

  float* values;
  float* largest;
  float* sum;
};

template <class T>
class Query {
 public:
  __device__ Query(const FlashDecodeJob<T>& job, int index)
      : job_(job),
        shape_(job.attention),
        sequence_(index / shape_.heads),
        column_(index % shape_.heads * shape_.head_size),
        cache_column_(index % shape_.heads / (shape_.heads / shape_.kv_heads) * shape_.head_size) {}

  __device__ int length() const {
    const int length = *job_.lengths.at(0, sequence_);
    const int most = shape_.pages_per_sequence * shape_.page_size;
    if (length < 0 || length > most) {
      device::detail::misuse("bad-count", "sequence {} has length {}, and its pages hold {}",
                             nullptr, sequence_, length, most);
    }
    return length;
  }

  __device__ int row_in_cache(int position) const {
    const int page = *job_.page_table.at(sequence_, position / shape_.page_size);
    if (page < 0 || page >= shape_.pages) {
      device::detail::misuse("bad-index", "sequence {} uses page {}, and there are {}", nullptr,
                             sequence_, page, shape_.pages);
    }
    return page * shape_.page_size + position % shape_.page_size;
  }

  __device__ float score(int row) const {
    const T* query = job_.queries.at(sequence_, column_);
    const T* key = job_.keys.at(row, cache_column_);
    float product = 0;
    for (int i = 0; i < shape_.head_size; ++i)
      product += static_cast<float>(query[i]) * static_cast<float>(key[i]);
    return product *
           (job_.scale != 0 ? job_.scale : 1 / sqrtf(static_cast<float>(shape_.head_size)));
  }

  __device__ float value(int row, int i) const {
    return static_cast<float>(*job_.values.at(row, cache_column_ + i));
  }

  __device__ T* output() const { return job_.output.at(sequence_, column_); }

 private:
  const FlashDecodeJob<T>& job_;
  const Attention& shape_;
  int sequence_;
  int column_;
  int cache_column_;
};

// A thread always has the same elements of a head.
template <class Visit>
__device__ void for_each_element(const Context& job, Visit visit) {
  for (int i = threadIdx.x; i < job.attention.head_size; i += blockDim.x) visit(i);
}

// Takes a position for each thread at a time, and scales what it has when a larger score comes.
template <class T>
__device__ void attend(const Context& job, const Query<T>& query, Share positions,
                       const Partial& partial) {
  __shared__ int rows[kMaxThreads];
  __shared__ float weights[kMaxThreads];
  const int thread = Workgroup::index();
  float largest = kNoScore;
  float sum = 0;
  for_each_element(job, [&](int i) { partial.values[i] = 0; });
  for (int first = positions.first; first < positions.end(); first += Workgroup::size()) {
    const int count = min(Workgroup::size(), positions.end() - first);
    const int row = thread < count ? query.row_in_cache(first + thread) : 0;
    const float score = thread < count ? query.score(row) : kNoScore;
    const float before = largest;
    // This scan's barriers come after all reads of the last step's rows and weights.
    largest =
        fmaxf(before, scan_workgroup(score, [](float a, float b) { return fmaxf(a, b); }).all);
    const float shrink = expf(before - largest);
    rows[thread] = row;
    weights[thread] = thread < count ? expf(score - largest) : 0;
    // And this one's pass the new ones on.
    sum = sum * shrink + sum_workgroup(weights[thread]).all;
    for_each_element(job, [&](int i) {
      float value = partial.values[i] * shrink;
      for (int j = 0; j < count; ++j) value += weights[j] * query.value(rows[j], i);
      partial.values[i] = value;
    });
  }
  if (thread != 0) return;
  *partial.largest = largest;
  *partial.sum = sum;
}

// A split with no positions is sent like any other, so that every call has as many signals.
template <class T>
__device__ void attend_and_send(const FlashDecodeJob<T>& job, int index, int split) {
  const Heap& heap = job.heap;
  const int splits = job.attention.splits;
  const Query<T> query(job, index);
  const Partial partial(job, index, heap.rank.index() * splits + split);
  attend(job, query, share_of(query.length(), Rank(split), splits), partial);
  // Each thread sends what it has written itself.
  const auto send = [&](float* element) {
    for (int step = 1; step < heap.ranks; ++step)
      device::put(heap, element, element, heap.neighbor(step));
  };
  for_each_element(job, [&](int i) { send(partial.values + i); });
  if (threadIdx.x == 0) {
    send(partial.largest);
    send(partial.sum);
  }
  signal_all(heap, job.flags + index);  // Pairs with the await_call in flash_decode().
}

template <class T>
__device__ void send_partial_results(const FlashDecodeJob<T>& job, Workgroups workgroups) {
  const int splits = job.attention.splits;
  count_call(job);
  barrier_across_ranks(job, workgroups);  // Every rank has merged the last call's partial results.
  for_each_below(job.m * job.attention.heads * splits, workgroups,
                 [&](int item) { attend_and_send(job, item / splits, item % splits); });
}

// In the same order on every rank. A sequence with no position on any rank gets zeros.
template <class T>
__device__ void merge(const FlashDecodeJob<T>& job, int index) {
  for_each_element(job, [&](int i) {
    float largest = kNoScore;
    for (int part = 0; part < job.signals_in_call; ++part)
      largest = fmaxf(largest, *Partial(job, index, part).largest);
    float value = 0;
    float sum = 0;
    for (int part = 0; part < job.signals_in_call; ++part) {
      const Partial partial(job, index, part);
      const float shrink = expf(*partial.largest - largest);
      value += partial.values[i] * shrink;
      sum += *partial.sum * shrink;
    }
    Query<T>(job, index).output()[i] = static_cast<T>(sum == 0 ? 0 : value / sum);
  });
}

// Peers write only the scratch, and all of that is waited for, so it needs no barrier at its end.
template <class T>
__global__ void flash_decode(FlashDecodeJob<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  send_partial_results(job, workgroups);
  for_each_below(job.m * job.attention.heads, workgroups, [&](int index) {
    await_call(job, job.flags + index);  // Pairs with the signal_all in attend_and_send().
    merge(job, index);
  });
}

}  // namespace fenceline::kernels::detail
