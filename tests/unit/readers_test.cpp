// The readers of files that people edit: what was written is read back, and whatever else they are
// given is either read or refused with a line.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "checkers/report/input_error.h"
#include "checkers/report/suppressions.h"
#include "checkers/tool/explore/replay_file.h"

namespace fenceline {
namespace {

using Pieces = std::vector<std::string>;

// Made of what means something to one of the formats.
rc::Gen<std::string> awkward_text() {
  static const Pieces kPieces{"a", "7", " ", "\t", "\"", "\\", "#", "=", "{", "]", ",", "\u00e9"};
  return rc::gen::map(rc::gen::nonEmpty(rc::gen::container<Pieces>(rc::gen::elementOf(kPieces))),
                      [](const Pieces& pieces) { return fmt::to_string(fmt::join(pieces, "")); });
}

// Cuts it short, or replaces a few of its bytes.
std::string damaged(std::string text) {
  static const Pieces kPieces{"",  "\n",   "\r",   "\"",  "\\", "[",    "{",
                              "}", ",",    "-",    ".5",  "=",  "1e99", "99999999999999999999",
                              " ", "null", "\xff", {'\0'}};
  const auto place = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, text.size()));
  const auto length = *rc::gen::element<size_t>(0, 1, 2, 9, std::string::npos);
  return text.replace(place, length, *rc::gen::elementOf(kPieces));
}

// Any other exception fails the property.
void read_or_refuse(const std::string& text, const auto& parse) {
  try {
    parse(text, "file");
  } catch (const InputError& error) {
    const std::string message = error.what();
    RC_ASSERT(message.starts_with("file:"));
    size_t digits = 0;
    const int line = std::stoi(message.substr(5), &digits);
    RC_ASSERT(line >= 1);
    RC_ASSERT(line <= 1 + std::ranges::count(text, '\n') + std::ranges::count(text, '\r'));
    RC_ASSERT(message.substr(5 + digits).starts_with(": "));
    RC_ASSERT(message.find_first_of("\r\n") == std::string::npos);
  }
}

ReplayFile any_replay() {
  const auto texts =
      rc::gen::scale(0.1, rc::gen::nonEmpty(rc::gen::container<Pieces>(awkward_text())));
  ReplayFile replay{*awkward_text(), {*texts, *texts, *texts}, {{*awkward_text(), "00ff"}}};
  replay.key = FindingKey::between(Kind::kUnsupported, {{"a" + *awkward_text(), 3}}, {},
                                   FindingKey::Variant::kConstruct, "a" + *awkward_text());
  replay.machine.gpus = *rc::gen::inRange(1U, MachineOptions::kMaxGpus + 1);
  replay.machine.max_threads = *rc::gen::arbitrary<uint64_t>();
  replay.schedule.seed = *rc::gen::arbitrary<uint64_t>();
  for (int i = *rc::gen::inRange(0, 3); i > 0; --i) {
    replay.schedule.unpreempted.emplace_back(i, *rc::gen::arbitrary<uint64_t>());
    replay.schedule.script.steps.push_back({TaskId{7}, {*rc::gen::arbitrary<uint32_t>()}});
  }
  return replay;
}

RC_GTEST_PROP(Readers, AReplayIsReadBack, ()) {
  const ReplayFile written = any_replay();
  const ReplayFile read = parse_replay(format_replay(written), "file");
  RC_ASSERT(read.subject.arguments == written.subject.arguments);
  RC_ASSERT(read.schedule.seed == written.schedule.seed);
  RC_ASSERT(format_replay(read) == format_replay(written));
}

RC_GTEST_PROP(Readers, ADamagedReplayIsReadOrRefused, ()) {
  read_or_refuse(damaged(format_replay(any_replay())), parse_replay);
}

std::string in_quotes(const std::string& value) {
  std::string text = "\"";
  for (const char c : value) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return text + "\"";
}

// As different editors and people would write it.
std::string suppression_file(const std::string& file, uint32_t line, const std::string& reason) {
  const auto one_of = [](const Pieces& pieces) { return *rc::gen::elementOf(pieces); };
  return fmt::format("{0}# known{1}format 1{1}{1}file{2}{3} line{2}{4}\treason{2}{5}{6}",
                     one_of({"", "\xef\xbb\xbf"}), one_of({"\n", "\r\n", "\r", " \n"}),
                     one_of({"=", " = "}), in_quotes(file), line, in_quotes(reason),
                     one_of({"", "\n", " # why\r\n"}));
}

RC_GTEST_PROP(Readers, ASuppressionIsReadBack, ()) {
  const std::string file = *awkward_text();
  const std::string reason = *awkward_text();
  const uint32_t line = *rc::gen::positive<uint32_t>();
  const auto rules = parse_suppressions(suppression_file(file, line, reason), "file");
  RC_ASSERT(rules.size() == 1U);
  RC_ASSERT(rules[0].place == "file:4");
  RC_ASSERT(rules[0].file == file);
  RC_ASSERT(rules[0].line.value_or(0) == line);
  RC_ASSERT(rules[0].reason == reason);
}

RC_GTEST_PROP(Readers, ADamagedSuppressionIsReadOrRefused, ()) {
  read_or_refuse(damaged(suppression_file("a.hip", 7, *awkward_text())), parse_suppressions);
}

}  // namespace
}  // namespace fenceline
