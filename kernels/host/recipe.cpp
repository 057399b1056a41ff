#include "../recipe.h"

#include <algorithm>

#include "../../device/world.h"

namespace fenceline::kernels::detail {
namespace {

using std::to_string;
using Role = Stage::Role;

// These keep every index inside a kernel within an int.
constexpr int kMaxDimension = 1 << 28;
constexpr int kMaxTiles = 1 << 24;
constexpr int kMaxTileSide = 1 << 14;
constexpr int kMaxWorkgroups = 1 << 20;

int attribute(hipDeviceAttribute_t which) {
  int gpu = 0;
  int value = 0;
  device::check(hipGetDevice(&gpu));
  device::check(hipDeviceGetAttribute(&value, which, gpu));
  return value;
}

size_t lds_for_slices(const Recipe& recipe) {
  const Config& config = recipe.config;
  const size_t bytes =
      sizeof(float) * config.tile_k * (whole_patches(config.tile_m) + whole_patches(config.tile_n));
  const size_t most = attribute(hipDeviceAttributeMaxSharedMemoryPerBlock);
  if (bytes > most) {
    recipe.refuse("its tiles need " + to_string(bytes) + " bytes of LDS, and a workgroup has " +
                  to_string(most));
  }
  return bytes;
}

// Those of a GPU that are one rank's.
int compute_units(const Recipe& recipe) {
  return std::max(attribute(hipDeviceAttributeMultiprocessorCount) / recipe.ranks_per_gpu, 1);
}

// However the two kernels' workgroups are mixed on a CU, there is room for this many.
int64_t room_for(const Recipe& recipe, const std::vector<Launch>& together) {
  int fewest = INT32_MAX;
  for (const Launch& launch : together) {
    int per_unit = 0;
    device::check(hipOccupancyMaxActiveBlocksPerMultiprocessor(
        &per_unit, launch.kernel, recipe.config.threads, launch.lds_bytes));
    fewest = std::min(fewest, per_unit);
  }
  return int64_t{fewest} * compute_units(recipe);
}

void require_resident(const Recipe& recipe, const std::vector<Launch>& together) {
  int64_t workgroups = 0;
  for (const Launch& launch : together) workgroups += launch.workgroups;
  const int64_t room = room_for(recipe, together);
  if (workgroups <= room) return;
  recipe.refuse(to_string(workgroups) +
                " workgroups must be resident together, and this GPU has room for " +
                to_string(room) + "; lower comm_workgroups" +
                (recipe.context.k == 0 ? "" : " or gemm_workgroups"));
}

}  // namespace

Recipe::Recipe(std::string name, const std::vector<int>& sizes, const Config& config, int ranks)
    : name(std::move(name)), config(config), ranks(ranks) {
  require("the number of ranks", ranks, 1, device::kMaxRanks);
  if (!sizes.empty()) context.m = require_size("m", sizes[0]);
  if (sizes.size() > 1) context.n = require_size("n", sizes[1]);
  if (sizes.size() > 2) context.k = require_size("k", sizes[2]);
  require("tile_m", config.tile_m, 1, kMaxTileSide);
  require("tile_n", config.tile_n, 1, kMaxTileSide);
  context.tile_k = require("tile_k", config.tile_k, 1, kMaxTileSide);
  require("comm_workgroups", config.comm_workgroups, 1, kMaxWorkgroups);
  require("gemm_workgroups", config.gemm_workgroups, 0, kMaxWorkgroups);
  require("swizzle", config.swizzle, 1, kMaxTiles);
  require("xcds", config.xcds, 1, kMaxWorkgroups);
  require("threads", config.threads, 1, kMaxThreads);
  context.scratch_rows = context.m;
  context.scratch_columns = context.n;
}

void Recipe::refuse(const std::string& why) const {
  throw device::Error(name + " cannot run: " + why);
}

int Recipe::require(const std::string& what, int64_t value, int least, int most) const {
  if (value >= least && value <= most) return static_cast<int>(value);
  refuse(what + " is " + to_string(value) + ", and must be from " + to_string(least) + " to " +
         to_string(most));
}

int Recipe::require_size(const std::string& what, int64_t value) const {
  return require(what, value, 1, kMaxDimension);
}

Share Recipe::split(const std::string& dimension, int total, Rank rank) const {
  if (total < ranks)
    refuse(dimension + " is " + to_string(total) + ", too few to split among " + to_string(ranks) +
           " ranks");
  return share_of(total, rank, ranks);
}

int Recipe::times_ranks(const std::string& dimension, int64_t size) const {
  if (size > kMaxDimension / ranks)
    refuse(dimension + " times the ranks is more than " + to_string(kMaxDimension));
  return static_cast<int>(size) * ranks;
}

void Recipe::set_scratch(int rows, int columns, size_t element_bytes) {
  scratch_element = element_bytes;
  context.scratch_rows = rows;
  context.scratch_columns = columns;
  scratch_matrices = 1;
}

// Each row begins a chunk.
int64_t Recipe::scratch_stride() const {
  const auto per_chunk = static_cast<int>(device::detail::kChunkBytes / scratch_element);
  return int64_t{divide_up(context.scratch_columns, per_chunk)} * per_chunk;
}

size_t Recipe::scratch_bytes() const {
  return scratch_stride() * scratch_element * context.scratch_rows * scratch_matrices;
}

void Recipe::set_tiles(int rows, int columns) {
  if (int64_t{divide_up(rows, config.tile_m)} * divide_up(columns, config.tile_n) > kMaxTiles) {
    refuse("it has more than " + to_string(kMaxTiles) + " tiles; make them larger");
  }
  context.tiles = {rows, columns, config};
  comm_tiles = context.tiles.count();
}

std::vector<Launch> size_launches(Recipe& recipe, int ranks_per_gpu) {
  if (recipe.stages.empty()) recipe.refuse("it has no " + recipe.choices);
  recipe.ranks_per_gpu = ranks_per_gpu;
  std::vector<Launch> launches;
  for (const Stage& stage : recipe.stages) {
    launches.push_back(
        {stage.kernel, 0, stage.role == Role::kCommunicate ? 0 : lds_for_slices(recipe)});
  }
  const int units = compute_units(recipe);
  int comm = std::min(recipe.config.comm_workgroups, recipe.comm_tiles);
  if (recipe.ranks_per_gpu > 1) comm = std::min(comm, divide_up(units, 2));
  int& gemm = recipe.context.gemm_workgroups = recipe.config.gemm_workgroups;
  if (gemm == 0) {
    const bool shared = recipe.stages_overlap || recipe.stages.front().role == Role::kBoth;

    gemm = std::max(1, std::min(shared ? std::max(units - comm, units / 2) : units,
                                recipe.context.tiles.count()));
  }
  for (size_t i = 0; i < launches.size(); ++i) {
    const Role role = recipe.stages[i].role;
    launches[i].workgroups =
        (role != Role::kMultiply ? comm : 0) + (role != Role::kCommunicate ? gemm : 0);
    // A GEMM that a second kernel follows waits for nobody.
    if (role != Role::kMultiply || i + 1 == launches.size())
      require_resident(recipe, {launches[i]});
  }
  if (recipe.stages_overlap) require_resident(recipe, launches);
  return launches;
}

}  // namespace fenceline::kernels::detail
