#include "signals.h"

int main(int argc, char** /*argv*/) {
  int* words = nullptr;
  if (hipMalloc(&words, 2 * sizeof(int)) != hipSuccess ||
      hipMemset(words, 0, 2 * sizeof(int)) != hipSuccess)
    return 1;
  launch_pair(words, words + 1, argc == 1);
  return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
