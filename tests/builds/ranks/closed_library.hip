// Both ranks open a library that is built from this file. One closes it, and the other uses it.
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <mpi.h>

#include <cassert>

#ifdef LIBRARY
__global__ void set_word(int* word) { *word = 1; }
extern "C" void start(int* word) { set_word<<<1, 1>>>(word); }
#else
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int* word = nullptr;
  (void)hipMalloc(&word, sizeof *word);
  (void)hipMemset(word, 0, sizeof *word);
  void* library = dlopen("./it.so", RTLD_NOW);
  if (rank == 0) dlclose(library);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) reinterpret_cast<void (*)(int*)>(dlsym(library, "start"))(word);
  MPI_Barrier(MPI_COMM_WORLD);
  int set = -1;
  (void)hipMemcpy(&set, word, sizeof set, hipMemcpyDeviceToHost);
  assert(set == rank);
  MPI_Finalize();
}
#endif
