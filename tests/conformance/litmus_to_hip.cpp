#include <fmt/core.h>

#include "tests/conformance/litmus.h"

namespace fenceline::test {
namespace {

std::string kernel_of(const Litmus& test, size_t index) {
  std::string text = fmt::format(
      "template <Variant V>\n__global__ void test{}(LitmusMemory* memory, Cast cast) {{\n", index);
  int location = 0;
  for (const auto& [name, initial] : test.locations) {
    text += fmt::format("  int* const {} = memory->locations[{}];\n", name, location++);
  }
  for (size_t part = 0; part < test.threads.size(); ++part) {
    const LitmusThread& thread = test.threads[part];
    text += fmt::format("  if (part_of(cast) == {}) {{\n", part);
    for (const auto& [name, initial] : thread.registers)
      text += fmt::format("    int {} = {};\n", name, initial);
    text += thread.code;
    int slot = 0;
    for (const auto& [name, initial] : thread.registers) {
      text += fmt::format("\n    memory->registers[{}][{}] = {};", part, slot++, name);
    }
    text += "\n    return;\n  }\n";
  }
  return text + "}\n";
}

std::string case_of(const Litmus& test, size_t index) {
  std::string places;
  std::string initials;
  std::string values;
  int location = 0;
  for (const auto& [name, initial] : test.locations) {
    initials += fmt::format("{}, ", initial);
    values += fmt::format("const int {} = memory.locations[{}][0]; ", name, location++);
  }
  for (size_t part = 0; part < test.threads.size(); ++part) {
    places += fmt::format("{{{}, {}}}, ", test.threads[part].gpu, test.threads[part].workgroup);
    int slot = 0;
    for (const auto& [name, initial] : test.threads[part].registers) {
      values +=
          fmt::format("const int P{0}_{1} = memory.registers[{0}][{2}]; ", part, name, slot++);
    }
  }
  return fmt::format(
      "LitmusCase case{0}() {{\n  return {{{{test{0}<kAsWritten>, test{0}<kLifted>, "
      "test{0}<kPlainAsRelaxed>}},"
      " {{{1}}}, {{{2}}},\n    [](const LitmusMemory& memory) -> bool {{ {3}return {4}; "
      "}}}};\n}}\n",
      index, places, initials, values, test.outcome);
}

}  // namespace

std::string to_hip(std::span<const Litmus> tests) {
  std::string text = "#include \"tests/conformance/litmus_runner.h\"\n";
  std::string table;
  for (size_t i = 0; i < tests.size(); ++i) {
    text += "// " + tests[i].name + "\n" + kernel_of(tests[i], i) + case_of(tests[i], i);
    table += fmt::format("case{}, ", i);
  }
  return text + "LitmusCase (*const cases[])() = {" + table +
         "};\nint main(int, char** argv) {\n"
         "  run_litmus(cases[atoi(argv[1])](), static_cast<Variant>(atoi(argv[2])), argv[3]);\n}\n";
}

}  // namespace fenceline::test
