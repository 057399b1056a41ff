// Fails an assertion unless its arguments arrive as the project gives them.
#include <cassert>
#include <string>

int main(int argc, char** argv) {
  std::string all;
  for (int i = 1; i < argc; ++i) all.append(argv[i]).append("|");
  assert(all == "|[|a b;c|CONFIGURATIONS|");
}
