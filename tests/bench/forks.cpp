// Forks and waits as often as its argument says: the least that a schedule can cost.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

int main(int argc, char** argv) {
  for (long left = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0; left > 0; --left) {
    const pid_t child = fork();
    if (child == 0) _exit(0);
    if (child < 0 || waitpid(child, nullptr, 0) != child) return 1;
  }
  return 0;
}
