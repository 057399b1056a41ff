// Runs the kernel of exchange.py on two ranks. The argument is its code object.
#include <fenceline/device/device.h>

#include <array>
#include <cstdio>

using namespace fenceline::device;

namespace {

constexpr int kTiles = 4;
// As exchange.py has them, or prints them.
constexpr int kTileSize = 256;
constexpr int kThreads = 256;
constexpr int kLdsBytes = 16;

void run_rank(World& world, const char* code_object) {
  hipModule_t module = nullptr;
  hipFunction_t exchange = nullptr;
  check(hipModuleLoad(&module, code_object));
  check(hipModuleGetFunction(&exchange, module, "exchange"));

  int* inbox = world.zeros<int>(size_t{kTiles} * kTileSize);
  int* flags = world.zeros<int>(kTiles);
  int* sums = world.zeros<int>(kTiles);
  // Any allocation shows how far apart two heaps are.
  const std::array bases{world.broadcast(inbox, Rank(0)), world.broadcast(inbox, Rank(1))};
  auto* heap_bases =
      world.generate<uintptr_t>(2, [&](size_t i) { return reinterpret_cast<uintptr_t>(bases[i]); });

  int rank = world.rank().index();
  void* scratch = nullptr;
  void* arguments[] = {&inbox, &flags, &sums, &heap_bases, &rank, &scratch, &scratch};
  check(hipModuleLaunchKernel(exchange, kTiles, 1, 1, kThreads, 1, 1, kLdsBytes, world.stream(),
                              arguments, nullptr));
  world.barrier();

  const std::vector<int> got = world.read(sums, kTiles);
  for (int tile = 0; rank == 1 && tile < kTiles; ++tile) {
    const int first = tile * kTileSize;
    if (got[tile] != (2 * first + kTileSize - 1) * kTileSize / 2) throw Error("a sum is wrong");
  }
  check(hipModuleUnload(module));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: exchange CODE_OBJECT\n", stderr);
    return 2;
  }
  run_world({.ranks = 2}, [&](World& world) { run_rank(world, argv[1]); });
}
