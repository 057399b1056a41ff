// An operation as data: its matrices, its kernels and the memory that they need.
#pragma once

#include <string>
#include <typeinfo>
#include <vector>

#include "../device/backend/host.h"
#include "job.h"

namespace fenceline::kernels::detail {

struct Operand {
  int rows = 0;
  int columns = 0;
  bool symmetric = false;  // Peers access it.
};

struct Stage {
  enum class Role { kCommunicate, kMultiply, kBoth };

  const void* kernel = nullptr;
  Role role = Role::kCommunicate;
  const std::type_info* operands = nullptr;
};

template <class OperandSet>
Stage stage(void (*kernel)(JobOn<OperandSet>), Stage::Role role = Stage::Role::kCommunicate) {
  return {device::detail::backend::address_of(kernel), role, &typeid(OperandSet)};
}

struct Recipe {
  // Throws for sizes that are not positive or are too large, and for a config that is no good.
  Recipe(std::string name, const std::vector<int>& sizes, const Config& config, int ranks);

  // Both return the value, or throw if it is outside what kernels can index.
  int require(const std::string& what, int64_t value, int least, int most) const;
  int require_size(const std::string& what, int64_t value) const;
  // Throws unless every rank gets some of the dimension.
  Share split(const std::string& dimension, int total, Rank rank) const;
  // Throws if the product does not fit.
  int times_ranks(const std::string& dimension, int64_t size) const;
  template <class Variant>
  void choose(Variant variant) {
    choices = "variant " + std::to_string(static_cast<int>(variant));
  }
  void set_tiles(int rows, int columns);
  // One matrix, in place of any number of (m, n).
  void set_scratch(int rows, int columns, size_t element_bytes);
  int64_t scratch_stride() const;
  size_t scratch_bytes() const;
  [[noreturn]] void refuse(const std::string& why) const;

  std::string name;
  std::string choices;  // All besides the sizes and the config on which the ranks must agree.
  Config config;
  int ranks;
  int ranks_per_gpu = 1;  // Of the whole world.
  Context context;

  // In the order of their set's matrices(). The three functions are for Operands.
  std::vector<Operand> operands{Operand{}, Operand{}};
  Operand& a() { return operands.front(); }
  Operand& b() { return operands[1]; }
  Operand& output() { return operands.back(); }
  std::string takes = "one input and the output";  // For the error when a call gives others.
  bool zeroes_output = false;

  std::vector<Stage> stages;
  bool stages_overlap = false;  // The second has a stream of its own.
  int comm_tiles = 0;           // More communicating workgroups than this would be idle.

  size_t flags = 0;
  bool flags_are_locks = false;  // And not counts.
  int scratch_matrices = 0;
  size_t scratch_element = sizeof(float);
};

// The way to an operation's recipe, which is private.
struct Recipes {
  template <class T, class Operation>
  static Recipe of(const Operation& operation, Rank rank, int ranks) {
    return operation.template recipe<T>(rank, ranks);
  }
};

struct Launch {
  const void* kernel;
  int workgroups;
  size_t lds_bytes;
};

// One for each stage, on the current GPU. Throws unless all that wait for each other are resident
// together. Sets the context's `gemm_workgroups`.
std::vector<Launch> size_launches(Recipe& recipe, int ranks_per_gpu);

}  // namespace fenceline::kernels::detail
