// Each rank loads a code object of its own. They are built from this file, and differ in RANK
// alone, or with TABLES in their constants.
#include <hip/hip_runtime.h>
#include <mpi.h>

#include <cassert>
#include <string>

#ifdef RANK
#ifndef TABLES
extern "C" __global__ void say_rank(int* word) { *word = 5 + RANK; }
#else
// One rank's small table has an address that the other has inside its large one.
extern "C" __global__ void say_rank(int* word) {
  static const int kFirst[RANK == 0 ? 256 : 4] = {1};
  static const int kSecond[4] = {2};
  static const int kThird[RANK == 0 ? 4 : 200] = {3};
  const int* volatile tables[] = {kFirst, kSecond, kThird};
  *word = 5 + RANK;
  for (size_t i = 1; i < std::size(kFirst); ++i) *word += tables[0][i];
}
#endif
#else
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  int* word = nullptr;
  (void)hipModuleLoad(&module, (std::to_string(rank) + ".co").c_str());
  (void)hipModuleGetFunction(&kernel, module, "say_rank");
  (void)hipMalloc(&word, sizeof *word);
  MPI_Barrier(MPI_COMM_WORLD);
  void* argument = static_cast<void*>(&word);
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr);
  MPI_Barrier(MPI_COMM_WORLD);
  int said = -1;
  (void)hipMemcpy(&said, word, sizeof said, hipMemcpyDeviceToHost);
  assert(said == 5 + rank);
  MPI_Finalize();
}
#endif
