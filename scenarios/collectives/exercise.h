// Calls a collective several times in a row, and compares every output with the reference.
#pragma once

#include <fenceline/scenario/scenario.h>

#include "launcher.h"
#include "problem.h"

namespace fenceline::scenario {

// The memory of one operand, and of what it holds in each iteration.
template <class T>
class Buffer {
 public:
  Buffer(const Problem& problem, Operand operand, int rank, int padding)
      : extent_(extent_of(problem, operand, rank)),
        stride_(extent_.most_columns + padding),
        size_(extent_.most_rows * stride_) {}

  size_t size() const { return size_; }
  Tile<T> matrix(T* memory) const {
    return {memory, extent_.rows, extent_.columns, static_cast<int64_t>(stride_)};
  }

  // Element `i` of the memory, given the matrix row by row.
  template <class Value>
  Value at(size_t i, const std::vector<Value>& matrix) const {
    const auto rows = static_cast<size_t>(extent_.rows);
    const auto columns = static_cast<size_t>(extent_.columns);
    return i / stride_ < rows && i % stride_ < columns ? matrix[i / stride_ * columns + i % stride_]
                                                       : Value{kUntouched};
  }

  void copy(T* to, const T* from, hipStream_t stream) const {
    check(hipMemcpyAsync(to, from, size_ * sizeof(T), hipMemcpyDeviceToDevice, stream));
  }

 private:
  Extent extent_;
  size_t stride_;
  size_t size_;
};

template <class T>
size_t bytes_to_exercise(const Problem& problem, int iterations, int padding) {
  size_t elements = 0;
  for (const Operand operand : {Operand::kA, Operand::kB, Operand::kOutput}) {
    elements += Buffer<T>(problem, operand, 0, padding).size();
  }
  return elements * (iterations + 1) * sizeof(T);
}

struct Routine {
  int iterations = 1;
  int padding = 0;
  Launching launching = Launching::kDirect;
};

// `call(stream, a, b, output)` enqueues the collective. Between calls the stream itself overwrites
// the inputs and the output, and the host never waits, so the collective alone keeps ranks in step.
template <class T, class Call>
void exercise(Run& run, const Problem& problem, const Routine& routine, Call call) {
  const int iterations = routine.iterations;
  const int padding = routine.padding;
  World& world = run.world;
  const int rank = world.rank().index();
  const Buffer<T> of_a(problem, Operand::kA, rank, padding);
  const Buffer<T> of_b(problem, Operand::kB, rank, padding);
  const Buffer<T> of_output(problem, Operand::kOutput, rank, padding);
  const auto stage = [&](const Buffer<T>& buffer, Operand operand) {
    std::vector<float> matrix;
    return world.generate<T>(iterations * buffer.size(), [&](size_t i) {
      if (i % buffer.size() == 0)
        matrix = input_of(problem, operand, rank, static_cast<int>(i / buffer.size()));
      return buffer.at(i % buffer.size(), matrix);
    });
  };
  T* every_a = stage(of_a, Operand::kA);
  T* every_b = stage(of_b, Operand::kB);
  T* results = world.full<T>(iterations * of_output.size(), static_cast<T>(kUntouched));
  T* input = world.empty<T>(of_a.size());
  T* weights = world.empty<T>(of_b.size());
  T* output = world.empty<T>(of_output.size());

  hipStream_t stream = world.stream();
  Launcher launcher(world, stream, routine.launching, [&] {
    call(stream, of_a.matrix(input), of_b.matrix(weights), of_output.matrix(output));
  });
  for (int iteration = 0; iteration < iterations; ++iteration) {
    T* result = results + iteration * of_output.size();
    of_a.copy(input, every_a + iteration * of_a.size(), stream);
    of_b.copy(weights, every_b + iteration * of_b.size(), stream);
    of_output.copy(output, result, stream);
    launcher.enqueue();
    of_output.copy(result, output, stream);
    of_a.copy(every_a + iteration * of_a.size(), input, stream);
    of_b.copy(every_b + iteration * of_b.size(), weights, stream);
  }

  for (int iteration = 0; iteration < iterations; ++iteration) {
    const auto expect = [&](const char* name, const Buffer<T>& buffer, const T* all,
                            const auto& matrix) {
      run.expect("iteration " + std::to_string(iteration) + "'s " + name,
                 all + iteration * buffer.size(), buffer.size(),
                 [&](size_t i) { return buffer.at(i, matrix); });
    };
    expect("output", of_output, results, expected_output(problem, rank, iteration));
    expect("input", of_a, every_a, input_of(problem, Operand::kA, rank, iteration));
    expect("B", of_b, every_b, input_of(problem, Operand::kB, rank, iteration));
  }
  run.time(std::max(of_a.size(), of_output.size()) * sizeof(T), [&] { launcher.enqueue(); });
}

}  // namespace fenceline::scenario
