// Rank 1 signals rank 0 with too narrow a scope. In the other case, each names itself in a file and
// one never ends.
#include <unistd.h>

#include <fstream>

#include "../../programs/ranks.h"

CASE(narrow, "") {
  const Ranks ranks;
  int* flag = word_of_first(ranks);
  if (ranks.own == 1) launch(1, 1, 1, [=] __device__ { post<kRelease, kAgent>(flag); });
  if (ranks.own == 0) launch(0, 1, 1, [=] __device__ { await(flag); });
  (void)hipDeviceSynchronize();
}

CASE(endless, "") {
  const Ranks ranks;
  std::ofstream("ranks", std::ios::app) << getpid() << '\n';
  MPI_Barrier(MPI_COMM_WORLD);
  if (ranks.own == 1) std::ofstream("started");
  for (volatile long rounds = 0; ranks.own == 1 && rounds < 1L << 60;) rounds = rounds + 1;
}
