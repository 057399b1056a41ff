// Stands in for a program of scenarios on a GPU, so that --hardware meets every way of failing.
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "scenarios/framework/hardware.h"

using namespace fenceline::scenario;

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "--hardware") {
    detail::Catalog catalog;
    for (const char* name : {"right", "wrong", "hangs", "crashes", "refuses", "stops-early"})
      catalog[name] = {.name = name};
    try {
      return detail::run_on_hardware(catalog, {words.begin() + 1, words.end()});
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
      return 2;
    }
  }
  std::printf("%s1 --dtype fp16\n", detail::kRunMark);
  std::fflush(stdout);
  if (words[0] == "right") std::printf("%s1\n", detail::kEndMark);
  if (words[0] == "hangs") pause();
  if (words[0] == "crashes") std::raise(SIGTERM);
  if (words[0] == "wrong") std::puts("a \"quote\", a \\, a\ttab, \xc3\xa9, and \xff\xed\xa0\x80");
  return words[0] == "wrong" ? 1 : words[0] == "refuses" ? 2 : 0;
}
