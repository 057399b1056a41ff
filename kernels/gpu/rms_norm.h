// An all-reduce, the addition of a residual and an RMS norm in one kernel. A workgroup takes whole
// rows, since each element of the result depends on all of its row.
#pragma once

#include <cmath>

#include "scan.h"
#include "sums.h"

namespace fenceline::kernels::detail {

template <class T>
using RmsNormJob = JobOn<RmsNormOperands<T>>;

template <class T>
__device__ Tile<T> row_of(const Tile<T>& matrix, int row) {
  return matrix.part(row, 0, 1, matrix.columns);
}

// `add_inputs(strip)` adds those of all ranks. Returns the sum of the squares of the thread's new
// elements, as they are stored.
template <class T, class AddInputs>
__device__ float add_to_residual(const Tile<T>& residual, AddInputs add_inputs) {
  float squares = 0;
  for_each_strip(residual, [&](PartialSums& strip) {
    PartialSums stored = strip;
    add_inputs(strip);
    strip.add(residual);
    strip.store(residual);
    stored.add(residual);
    squares += stored.sum_of_squares();
  });
  return squares;
}

// Each thread reads the strips that it wrote in add_to_residual().
template <class T>
__device__ void normalize(const RmsNormJob<T>& job, int row, float squares_of_row) {
  const float factor = 1 / sqrtf(squares_of_row / static_cast<float>(job.n) + job.epsilon);
  for_each_strip(job.weights, [&](PartialSums& strip) {
    strip.add(row_of(job.residual, row), factor);
    strip.multiply(job.weights);
    strip.store(row_of(job.output, row));
  });
}

template <class T, class AddInputs>
__device__ void finish_row(const RmsNormJob<T>& job, int row, AddInputs add_inputs) {
  normalize(job, row, sum_workgroup(add_to_residual(row_of(job.residual, row), add_inputs)).all);
}

template <class T>
__global__ void rms_norm_one_shot(RmsNormJob<T> job) {
  const Workgroups workgroups = Workgroups::whole_grid();
  barrier_across_ranks(job, workgroups);  // Every input is ready.
  for_each_below(job.m, workgroups, [&](int row) {
    finish_row(job, row, [&](PartialSums& strip) {
      strip.add_every_ranks(job.heap, row_of(job.input, row));
    });
  });
  barrier_across_ranks(job, workgroups);  // Every input has been read.
}

// Each rank sums a share of every row into all ranks' scratch. After that no peer touches this
// rank's memory, so the kernel needs no barrier at its end.
template <class T>
__global__ void rms_norm_two_shot(RmsNormJob<T> job) {
  const Heap& heap = job.heap;
  const Workgroups workgroups = Workgroups::whole_grid();
  const Tile<float> sums = job.template scratch_matrix<float>();
  const Share strips = share_of(divide_up(job.n, PartialSums::kSize), heap.rank, heap.ranks);
  const auto own = [&](const auto& matrix, int row) {
    return matrix.part(row, strips.first * PartialSums::kSize, 1,
                       strips.count * PartialSums::kSize);
  };

  barrier_across_ranks(job, workgroups);  // Every input is ready, and every scratch is free.
  for_each_below(job.m, workgroups,
                 [&](int row) { sum_to_all_ranks(heap, own(job.input, row), own(sums, row)); });
  barrier_across_ranks(job, workgroups);  // Every share of this workgroup's rows has landed.
  for_each_below(job.m, workgroups, [&](int row) {
    finish_row(job, row, [&](PartialSums& strip) { strip.add(row_of(sums, row)); });
  });
}

}  // namespace fenceline::kernels::detail
