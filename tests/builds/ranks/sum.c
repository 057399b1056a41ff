// Passes only on three ranks that have two threads each.
#include <mpi.h>
#include <rccl/rccl.h>

int main(int argc, char** argv) {
  int threads = 0;
  int version = 0;
  MPI_Init(&argc, &argv);
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads += 1;
  MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
  return threads != 6 || ncclGetVersion(&version) != ncclSuccess;
}
