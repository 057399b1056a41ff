// Reads the PTX, OpenCL and LISA dialects of herd's litmus format.
#include <fmt/core.h>

#include <regex>
#include <sstream>

#include "tests/conformance/litmus.h"
#include "tests/support/product.h"

namespace fenceline::test {
namespace {

namespace fs = std::filesystem;
using Rules = std::vector<std::pair<const char*, const char*>>;

// Compiling a regular expression is slow, and the same few are used for every test.
const std::regex& pattern(const std::string& text) {
  static std::map<std::string, std::regex> compiled;
  return compiled.try_emplace(text, text).first->second;
}

std::string rewrite(std::string text, const Rules& rules) {
  for (const auto& [from, to] : rules) text = std::regex_replace(text, pattern(from), to);
  return text;
}

std::vector<Words> matches(const std::string& text, const std::string& expression) {
  std::vector<Words> all;
  for (std::sregex_iterator match(text.begin(), text.end(), pattern(expression)), end; match != end;
       ++match) {
    all.emplace_back(match->begin(), match->end());
  }
  return all;
}

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

struct Sections {
  std::string initial;
  std::string body;
  std::string quantifier;
  std::string condition;
};

Sections sections_of(const fs::path& file) {
  std::string text = read_text(file);
  if (const size_t comment = text.find("(*\n"); comment != std::string::npos) {
    text.erase(comment, text.find("*)", comment) + 2 - comment);
  }
  text = rewrite(text, {{"//.*", ""}});
  const size_t open = text.find('{');
  const size_t close =
      text.find('}', text.find("= {") < text.find('}') ? text.find('}') + 1 : open);
  const std::string quantifier = matches(text, "~?exists|forall").back()[0];
  const size_t clause = text.rfind(quantifier);
  return {text.substr(open, close - open), text.substr(close + 1, clause - close - 1), quantifier,
          text.substr(clause + quantifier.size())};
}

void read_initial_state(const Sections& sections, Litmus& test) {
  for (const Words& match :
       matches(sections.initial, R"((?:P?(\d):)?\[?([a-z]\w*)\]?\s*=\s*(-?\d+))")) {
    auto& values =
        match[1].empty() ? test.locations : test.threads.at(std::stoi(match[1])).registers;
    values[match[2]] = std::stoi(match[3]);
  }
}

// `clause_holds` says whether the final clause is true as written.
void read_verdict(const Sections& sections, bool clause_holds, Litmus& test) {
  test.outcome = rewrite(sections.condition, {{R"(/\\)", "&&"},
                                              {R"(\\/)", "||"},
                                              {R"(\bnot\b)", "!"},
                                              {"([^=!])=([^=])", "$1==$2"},
                                              {R"(P?(\d): *)", "P$1_"}});
  for (const Words& match : matches(test.outcome, R"(P(\d)_(\w+))")) {
    // A clause that names a location as if it were a register means the location.
    if (test.locations.contains(match[2]) &&
        !test.threads.at(std::stoi(match[1])).registers.contains(match[2])) {
      test.outcome.replace(test.outcome.find(match[0]), match[0].size(), match[2]);
    }
  }
  if (sections.quantifier == "forall") test.outcome = "!(" + test.outcome + ")";
  test.allowed = clause_holds == (sections.quantifier == "exists");
}

// PTX and LISA write threads as the columns of a table.
void read_table(const Sections& sections, const Rules& rules, Litmus& test) {
  for (const std::string& row : split(sections.body, '\n')) {
    const Words cells = split(row.substr(0, row.find(';')), '|');
    if (row.find(';') == std::string::npos || row.starts_with("locations")) continue;
    const bool heading = test.threads.empty();
    for (size_t i = 0; i < cells.size(); ++i) {
      if (heading) {
        const auto place = matches(cells[i], R"(cta (\d+), ?gpu (\d+))");
        test.threads.push_back(place.empty()
                                   ? LitmusThread{}
                                   : LitmusThread{std::stoi(place[0][2]), std::stoi(place[0][1])});
        continue;
      }
      std::string code = rewrite(rewrite(cells[i], {{R"(^\s+|\s+$)", ""}}), rules);
      // Labels are shared by the threads of one kernel.
      code = std::regex_replace(code, pattern(R"(\b(LC\d+|Exit\d))"), "$1_" + std::to_string(i));
      test.threads[i].code += code + ";\n";
      for (const Words& name : matches(code, R"(\br\d+\b)")) test.threads[i].registers[name[0]];
      for (const Words& name : matches(code, R"([A-Z]\(([a-z]\w*))")) test.locations[name[1]];
    }
  }
}

const Rules& ptx_rules() {
  static const Rules kRules{
      {R"(^ld\.weak (\w+), *(\w+))", "$1 = READ($2)"},
      {R"(^st\.weak (\w+), *(\w+))", "WRITE($1, $2)"},
      {R"(^ld\.(\w+)\.(\w+) (\w+), *(\w+))", "$3 = LOAD($4, @$1, @$2)"},
      {R"(^st\.(\w+)\.(\w+) (\w+), *(\w+))", "STORE($3, $4, @$1, @$2)"},
      {R"(^ld (\w+), *(\w+))", "$1 = $2"},
      {R"(^add (\w+), *(\w+), *(\w+))", "$1 = $2 + $3"},
      {R"(\.sub (.*), *(\w+)$)", ".add $1, -$2"},
      {R"(^atom\.(\w+)\.(\w+)\.add (\w+), *(\w+), *(\S+))", "$3 = ADD($4, $5, @$1, @$2)"},
      {R"(^red\.(\w+)\.(\w+)\.add (\w+), *(\S+))", "ADD($3, $4, @$1, @$2)"},
      {R"(^atom\.(\w+)\.(\w+)\.exch (\w+), *(\w+), *(\w+))", "$3 = EXCHANGE($4, $5, @$1, @$2)"},
      {R"(^atom\.(\w+)\.(\w+)\.cas (\w+), *(\w+), *(\w+), *(\w+))",
       "$3 = CAS($4, $5, $6, @$1, @$1, @$2)"},
      {R"(^fence\.(\w+)\.(\w+))", "FENCE(@$1, @$2)"},
      {R"(^beq (\w+), *(\w+), *(\w+))", "if ($1 == $2) goto $3"},
      {R"(^bne (\w+), *(\w+), *(\w+))", "if ($1 != $2) goto $3"},
      {"@relaxed", "__ATOMIC_RELAXED"},
      {"@acquire", "__ATOMIC_ACQUIRE"},
      {"@release", "__ATOMIC_RELEASE"},
      {"@acq_rel", "__ATOMIC_ACQ_REL"},
      {"@sc", "__ATOMIC_SEQ_CST"},
      {"@cta", "kWorkgroup"},
      {"@gpu", "kDevice"},
      {"@sys", "kAll"}};
  return kRules;
}

// HSA's acquire and release accesses are sequentially consistent, and its fences are not.
const Rules& hsa_rules() {
  static const Rules kRules{{R"(^r\[\] (\w+) (\w+))", "$1 = READ($2)"},
                            {R"(^w\[\] (\w+) (\w+))", "WRITE($1, $2)"},
                            {R"(^r\[atomic,(\w+),(\w+)\] (\w+) (\w+))", "$3 = LOAD($4, @$1, @$2)"},
                            {R"(^w\[atomic,(\w+),(\w+)\] (\w+) (\w+))", "STORE($3, $4, @$1, @$2)"},
                            {R"(^f\[screl,(\w+)\])", "FENCE(__ATOMIC_RELEASE, @$1)"},
                            {R"(^f\[scacq,(\w+)\])", "FENCE(__ATOMIC_ACQUIRE, @$1)"},
                            {R"(^f\[scar,(\w+)\])", "FENCE(__ATOMIC_ACQ_REL, @$1)"},
                            {R"(^mov (\w+) \(neq (\w+) (\w+)\))", "$1 = $2 != $3"},
                            {R"(^b (\w+) (\w+))", "if ($1) goto $2"},
                            {"@rlx", "__ATOMIC_RELAXED"},
                            {R"(@sc\w+)", "__ATOMIC_SEQ_CST"},
                            {"@wg", "kWorkgroup"},
                            {"@agent", "kDevice"},
                            {"@system", "kAll"}};
  return kRules;
}

const Rules& opencl_rules() {
  static const Rules kRules{
      {R"(\*(\w+) = ([^;]+);)", "WRITE($1, $2);"},
      {R"(\*([a-z]\w*))", "READ($1)"},
      {R"(atomic_load\(([^)]*)\))", "atomic_load_explicit($1, memory_order_seq_cst)"},
      {R"(atomic_store\(([^)]*)\))", "atomic_store_explicit($1, memory_order_seq_cst)"},
      {R"((memory_order_\w+)\))", "$1, memory_scope_device)"},
      {R"((\w+) = atomic_compare_exchange_strong_explicit\((\w+), (\w+), ([^;]*)\);)",
       "{ const int want = READ($3); const int old = CAS($2, want, $4); $1 = old == want;"
       " if (old != want) WRITE($3, old); }"},
      {"atomic_load_explicit", "LOAD"},
      {"atomic_store_explicit", "STORE"},
      {"atomic_fetch_add_explicit", "ADD"},
      {R"(atomic_work_item_fence\(\w+,)", "FENCE("},
      // The threads are different wavefronts, which meet at any bare barrier.
      {R"(B\d: barrier\(\w+\))",
       "FENCE(__ATOMIC_RELEASE, kWorkgroup); __builtin_amdgcn_s_barrier(); FENCE(__ATOMIC_ACQUIRE, "
       "kWorkgroup)"},
      {"memory_order_relaxed", "__ATOMIC_RELAXED"},
      {"memory_order_acquire", "__ATOMIC_ACQUIRE"},
      {"memory_order_release", "__ATOMIC_RELEASE"},
      {"memory_order_acq_rel", "__ATOMIC_ACQ_REL"},
      {"memory_order_seq_cst", "__ATOMIC_SEQ_CST"},
      {"memory_scope_work_item", "kWorkItem"},
      {"memory_scope_work_group", "kWorkgroup"},
      {"memory_scope_device", "kDevice"},
      {"memory_scope_all_svm_devices", "kAll"}};
  return kRules;
}

void read_opencl_threads(const Sections& sections, Litmus& test) {
  const char* heading = R"(P\d@wg (\d), dev (\d) \(([^)]*)\)\s*)";
  const std::vector<Words> headings = matches(sections.body, heading);
  const Words bodies = split(std::regex_replace(sections.body, pattern(heading), "#"), '#');
  for (size_t i = 0; i < headings.size(); ++i) {
    for (const Words& name : matches(headings[i][3], R"(\* *(\w+))")) test.locations[name[1]];
    LitmusThread thread{std::stoi(headings[i][2]), std::stoi(headings[i][1])};
    for (const Words& name : matches(bodies[i + 1], R"(\bint (\w+))")) thread.registers[name[1]];
    thread.code =
        rewrite(rewrite(bodies[i + 1], {{R"(\bint \w+;)", ""}, {R"(\bint )", ""}}), opencl_rules());
    test.threads.push_back(std::move(thread));
  }
}

}  // namespace

std::vector<Words> read_rows(const fs::path& file) {
  std::vector<Words> rows;
  for (const std::string& line : split(read_text(file), '\n')) rows.push_back(split(line, ','));
  rows.erase(rows.begin());
  return rows;
}

std::vector<Litmus> read_ptx(const fs::path& folder) {
  std::vector<Litmus> tests;
  for (const Words& row : read_rows(folder / "expected.csv")) {
    const Sections sections = sections_of(folder / row[0]);
    Litmus& test = tests.emplace_back(Litmus{fs::path(row[0]).replace_extension()});
    read_table(sections, ptx_rules(), test);
    read_initial_state(sections, test);
    read_verdict(sections, row[1] == "1", test);
  }
  return tests;
}

std::vector<Litmus> read_opencl(const fs::path& folder) {
  std::vector<Litmus> tests;
  for (const Words& row : read_rows(folder / "expected.csv")) {
    const Sections sections = sections_of(folder / row[0]);
    Litmus& test = tests.emplace_back(Litmus{fs::path(row[0]).replace_extension()});
    read_opencl_threads(sections, test);
    read_initial_state(sections, test);
    read_verdict(sections, row[1] == "1", test);
    if (row.size() > 2) test.race_free = row[2] == "1";
  }
  return tests;
}

std::vector<Litmus> read_hsa(const fs::path& folder) {
  std::vector<Litmus> tests;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (file.extension() != ".litmus") continue;
    const Sections sections = sections_of(file);
    Litmus& test = tests.emplace_back(Litmus{file.stem()});
    read_table(sections, hsa_rules(), test);
    const std::vector<Words> workgroups = matches(sections.body, R"(\(wg ([\d ]+)\))");
    for (size_t i = 0; i < test.threads.size(); ++i) {
      const auto own = std::ranges::find_if(workgroups, [&](const Words& one) {
        return one[1].find(std::to_string(i)) != std::string::npos;
      });
      test.threads[i].workgroup =
          static_cast<int>(own == workgroups.end() ? i : own - workgroups.begin());
    }
    read_initial_state(sections, test);
    read_verdict(sections, true, test);
    test.race_free = test.name != "HSA13" && test.name != "HSA14";
  }
  return tests;
}

}  // namespace fenceline::test
