// Calls an operation several times in a row, and compares all its matrices with their contents.
#pragma once

#include <fenceline/scenario/scenario.h>

#include <algorithm>

#include "contents.h"
#include "launcher.h"

namespace fenceline::scenario {

struct Routine {
  // The elements of a matrix's memory.
  size_t room_for(const Extent& extent) const {
    return static_cast<size_t>(extent.most_rows) * (extent.most_columns + padding);
  }

  int iterations = 1;
  int padding = 0;
  Launching launching = Launching::kDirect;
  bool in_groups = false;  // Whose matrices may differ in size.
};

// A scenario allocates its matrices itself, so that reports give them their names.
class Exercise {
 public:
  Exercise(Run& run, const Routine& routine, std::vector<Contents> contents)
      : world(run.world), run_(run), routine_(routine) {
    for (Contents& one : contents) {
      size_t room = routine.room_for(one.extent);
      if (routine.in_groups) room = std::ranges::max(world.gather(room));
      matrices_.push_back({std::move(one), room});
    }
  }

  // Elements to allocate.
  size_t room(const std::string& name) { return named(name).room; }

  // Collective. Every matrix must be given its memory.
  template <class T>
  Tile<T> matrix(const std::string& name, T* memory) {
    Matrix& matrix = named(name);
    const Extent& extent = matrix.contents.extent;
    std::vector<float> values;
    T* every_iteration = world.generate<T>(routine_.iterations * matrix.room, [&](size_t i) {
      if (i % matrix.room == 0) values = before(matrix, static_cast<int>(i / matrix.room));
      return at(extent, i % matrix.room, values);
    });
    matrix.memory = memory;
    matrix.every_iteration = reinterpret_cast<char*>(every_iteration);
    matrix.bytes = matrix.room * sizeof(T);
    matrix.compare = [=, this, &matrix](int iteration) {
      const std::vector<Within> expected = after(matrix, iteration);
      run_.expect("iteration " + std::to_string(iteration) + "'s " + name,
                  every_iteration + iteration * matrix.room, matrix.room,
                  [&](size_t i) { return at(matrix.contents.extent, i, expected); });
    };
    return {memory, extent.rows, extent.columns, extent.most_columns + routine_.padding};
  }

  // Between calls the stream itself overwrites every matrix, and the host never waits, so the
  // operation alone keeps ranks in step.
  void run(const std::function<void(hipStream_t)>& enqueue) {
    hipStream_t stream = world.stream();
    Launcher launcher(world, stream, routine_.launching, [&] { enqueue(stream); });
    for (int iteration = 0; iteration < routine_.iterations; ++iteration) {
      for (const Matrix& matrix : matrices_) {
        check(hipMemcpyAsync(matrix.memory, matrix.saved(iteration), matrix.bytes,
                             hipMemcpyDeviceToDevice, stream));
      }
      launcher.enqueue();
      for (const Matrix& matrix : matrices_) {
        check(hipMemcpyAsync(matrix.saved(iteration), matrix.memory, matrix.bytes,
                             hipMemcpyDeviceToDevice, stream));
      }
    }
    for (int iteration = 0; iteration < routine_.iterations; ++iteration) {
      for (const Matrix& matrix : matrices_) matrix.compare(iteration);
    }
    run_.time(std::ranges::max(matrices_, {}, &Matrix::bytes).bytes, [&] { launcher.enqueue(); });
  }

  World& world;

 private:
  struct Matrix {
    char* saved(int iteration) const { return every_iteration + iteration * bytes; }

    Contents contents;
    size_t room = 0;
    size_t bytes = 0;
    void* memory = nullptr;
    char* every_iteration = nullptr;  // What it holds before each call, and then what it did after.
    std::function<void(int)> compare;
  };

  Matrix& named(const std::string& name) {
    for (Matrix& matrix : matrices_) {
      if (matrix.contents.name == name) return matrix;
    }
    throw Error("the scenario has no matrix named " + name);
  }

  static std::vector<float> before(const Matrix& matrix, int iteration) {
    const Contents& contents = matrix.contents;
    return contents.before ? contents.before(iteration)
                           : std::vector<float>(contents.extent.size(), kUntouched);
  }

  static std::vector<Within> after(const Matrix& matrix, int iteration) {
    return matrix.contents.after ? matrix.contents.after(iteration)
                                 : exactly(before(matrix, iteration));
  }

  // Element `i` of the memory, given the matrix row by row.
  template <class Value>
  Value at(const Extent& extent, size_t i, const std::vector<Value>& matrix) const {
    const auto columns = static_cast<size_t>(extent.columns);
    const size_t stride = extent.most_columns + routine_.padding;
    return i % stride < columns && i / stride * columns < matrix.size()
               ? matrix[i / stride * columns + i % stride]
               : Value{kUntouched};
  }

  Run& run_;
  Routine routine_;
  std::vector<Matrix> matrices_;
};

}  // namespace fenceline::scenario
