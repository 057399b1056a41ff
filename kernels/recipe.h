// An operation as data: its matrices, its kernels and the memory that they need.
#pragma once

#include <string>
#include <vector>

#include "../device/backend/host.h"
#include "job.h"

namespace fenceline::kernels::detail {

struct Operand {
  int rows = 0;  // None for the B of an operation that has no B.
  int columns = 0;
  bool symmetric = false;  // Peers access it.
};

struct Stage {
  enum class Role { kCommunicate, kMultiply, kBoth };

  const void* kernel = nullptr;
  Role role = Role::kCommunicate;
};

template <class T>
Stage stage(void (*kernel)(Job<T>), Stage::Role role) {
  return {device::detail::backend::address_of(kernel), role};
}

struct Recipe {
  // Throws for sizes that are not positive or are too large, and for a config that is no good.
  Recipe(std::string name, const std::vector<int>& sizes, const Config& config, int ranks);

  // Throws unless every rank gets some of the dimension.
  Share split(char dimension, int total, Rank rank) const;
  // Throws if the product does not fit.
  int times_ranks(char dimension, int size) const;
  template <class Variant>
  void choose(Variant variant) {
    choices = "variant " + std::to_string(static_cast<int>(variant));
  }
  void set_tiles(int rows, int columns);
  [[noreturn]] void refuse(const std::string& why) const;

  std::string name;
  std::string choices;  // All besides the sizes and the config on which the ranks must agree.
  Config config;
  int ranks;
  int ranks_per_gpu = 1;  // Of the whole world.
  Context context;

  Operand a;
  Operand b;
  Operand output;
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
std::vector<Launch> size_launches(Recipe& recipe, int ranks_in_world);

}  // namespace fenceline::kernels::detail
