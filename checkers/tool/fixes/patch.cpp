#include "checkers/tool/fixes/patch.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "checkers/tool/fixes/atomic_edits.h"

namespace fenceline {
namespace {

const Frame* own_frame(const std::vector<Frame>& stack) {
  const auto found = std::ranges::find(stack, false, &Frame::system);
  return found == stack.end() ? nullptr : &*found;
}

// Findings that have been merged may each ask something of one operation.
std::vector<Change> combined(const std::vector<Change>& changes) {
  std::vector<Change> all;
  for (const Change& change : changes) {
    const Frame* frame = own_frame(change.stack);
    const auto same = std::ranges::find_if(all, [&](const Change& one) {
      return one.type == Change::Type::kStrengthen && change.type == one.type &&
             one.op == change.op && frame && own_frame(one.stack) &&
             is_same_place(*own_frame(one.stack), *frame);
    });
    if (same == all.end()) {
      all.push_back(change);
      continue;
    }
    const bool both = same->order && change.order && same->order != change.order;
    same->order =
        std::max({same->order, change.order, both ? std::optional(Order::kAcqRel) : std::nullopt});
    same->failure_order = std::max(same->failure_order, change.failure_order);
    same->scope = std::max(same->scope, change.scope);
  }
  return all;
}

std::vector<Edit> barrier_beside(const SourceText& text, SourceText::Span statement,
                                 Change::Type side) {
  constexpr const char* kBarrier = "__syncthreads();";
  const std::string_view start =
      text.line(text.replace({statement.begin, statement.begin}, "")->line);
  const std::string_view indent = start.substr(0, start.find_first_not_of(" \t"));
  const bool starts_line = start.data() + indent.size() == &text.text()[statement.begin];
  const std::string line_break =
      fmt::format("{}{}", start.ends_with("\r\n") ? "\r\n" : "\n", indent);
  // A directive needs its line to itself.
  if (side == Change::Type::kBarrierBefore && text.text()[statement.begin] == '#') {
    const size_t above = text.end_of_code_before(statement.begin);
    return barrier_beside(text, {above - 1, above}, Change::Type::kBarrierAfter);
  }
  if (side == Change::Type::kBarrierBefore)
    return {*text.replace({statement.begin, statement.begin},
                          kBarrier + (starts_line ? line_break : " "))};

  // A comment that follows the statement stays with it.
  const size_t line_end =
      std::min(text.text().find_first_of("\r\n", statement.end), text.text().size());
  const std::string_view rest = text[{statement.end, line_end}];
  const size_t next = rest.find_first_not_of(" \t");
  const bool ends_line = (starts_line || statement.end - statement.begin == 1) &&
                         (next == rest.npos || rest.substr(next).starts_with("//"));
  const size_t end = ends_line ? line_end : statement.end;
  const std::optional<Edit> edit =
      text.replace({end, end}, (ends_line ? line_break : " ") + kBarrier);
  return edit ? std::vector{*edit} : std::vector<Edit>{};
}

struct DiffLine {
  char mark = ' ';
  std::string_view text;
};

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// All of the file, with the lines that replace some of its own.
std::vector<DiffLine> marked_lines(const SourceText& text,
                                   const std::map<uint32_t, std::string>& edited) {
  std::vector<DiffLine> all;
  for (uint32_t number = 1; number <= text.lines(); ++number) {
    const std::string_view before = text.line(number);
    const auto entry = edited.find(number);
    const std::vector<std::string_view> after =
        lines_in(entry == edited.end() ? before : entry->second);
    const auto kept = std::ranges::find(after, before);
    if (kept == after.end()) all.push_back({'-', before});
    for (auto line = after.begin(); line != after.end(); ++line)
      all.push_back({line == kept ? ' ' : '+', *line});
  }
  return all;
}

// One line of context stands on each side of a change. With more on one side, patch would take it
// for an end of the file.
std::string hunks_of(const std::vector<DiffLine>& lines) {
  const auto is_changed = [&](size_t i) { return i < lines.size() && lines[i].mark != ' '; };
  const auto is_shown = [&](size_t i) {
    return i < lines.size() && (is_changed(i - 1) || is_changed(i) || is_changed(i + 1));
  };
  std::string hunks;
  std::string body;
  std::pair<uint32_t, uint32_t> first{1, 1};  // The numbers of lines, before and after.
  std::pair<uint32_t, uint32_t> next{1, 1};
  for (size_t i = 0; i < lines.size(); ++i) {
    if (body.empty()) first = next;
    next.first += lines[i].mark != '+' ? 1 : 0;
    next.second += lines[i].mark != '-' ? 1 : 0;
    if (!is_shown(i)) continue;
    body.append(1, lines[i].mark).append(lines[i].text);
    if (!body.ends_with('\n')) body += "\n\\ No newline at end of file\n";
    if (is_shown(i + 1)) continue;
    hunks += fmt::format("@@ -{},{} +{},{} @@\n{}", first.first, next.first - first.first,
                         first.second, next.second - first.second, std::exchange(body, {}));
  }
  return hunks;
}

}  // namespace

Patch::Patch(const std::vector<Change>& changes, ReadFile read_file)
    : read_file_(std::move(read_file)) {
  std::vector<Edit> all;
  for (const Change& change : combined(changes)) {
    const std::vector<Edit> own = edits_for(change);
    if (own.empty()) return;
    all.insert(all.end(), own.begin(), own.end());
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  const auto overlap = [](const Edit& a, const Edit& b) {
    return a.file == b.file && a.line == b.line &&
           a.before.size() + a.removed.size() > b.before.size();
  };
  if (std::ranges::adjacent_find(all, overlap) == all.end()) edits_ = std::move(all);
}

const SourceText& Patch::source(const std::string& file) {
  const auto known = sources_.find(file);
  return known != sources_.end() ? known->second
                                 : sources_.try_emplace(file, file, read_file_(file)).first->second;
}

std::vector<Edit> Patch::edits_for(const Change& change) {
  if (change.adds_barrier()) return barrier_for(change);
  const Frame* frame = own_frame(change.stack);
  const std::optional<size_t> place = frame && change.type == Change::Type::kStrengthen
                                          ? source(frame->file).find(*frame)
                                          : std::nullopt;
  return place ? edit_atomic(source(frame->file), *place, change) : std::vector<Edit>{};
}

std::vector<Edit> Patch::barrier_for(const Change& change) {
  // It goes in the function in which the two stacks part.
  const auto [own, other] =
      std::mismatch(change.stack.rbegin(), change.stack.rend(), change.other.rbegin(),
                    change.other.rend(), is_same_place);
  if (own == change.stack.rend() || other == change.other.rend() || own->system ||
      own->file != other->file)
    return {};
  const SourceText& text = source(own->file);
  const std::optional<size_t> place = text.find(*own);
  const std::optional<size_t> other_place = text.find(*other);
  if (!place || !other_place) return {};
  if (const auto statement = text.statement_apart(*place, *other_place))
    return barrier_beside(text, *statement, change.type);
  // One statement races with itself, from one iteration to the next.
  const auto statement = text.statement_in_loop(*place);
  return statement ? barrier_beside(text, *statement, Change::Type::kBarrierAfter)
                   : std::vector<Edit>{};
}

std::map<std::string, std::map<uint32_t, std::string>> Patch::edited_lines(bool adds_lines) const {
  std::map<std::string, std::map<uint32_t, std::string>> files;
  for (Edit edit : std::views::reverse(edits_)) {
    std::string& line = files[edit.file]
                            .try_emplace(edit.line, sources_.at(edit.file).line(edit.line))
                            .first->second;
    if (!adds_lines && edit.text.find('\n') != std::string::npos) {
      if (edit.text.ends_with(';')) edit.before = edit.before.substr(0, edit.before.find("//"));
      std::erase_if(edit.text, [](char c) { return c == '\r' || c == '\n'; });
    }
    line.replace(edit.before.size(), edit.removed.size(), edit.text);
  }
  return files;
}

std::map<std::string, std::string> Patch::files_for_trial() const {
  std::map<std::string, std::string> files;
  for (const auto& [file, lines] : edited_lines(false)) {
    const SourceText& text = sources_.at(file);
    for (uint32_t number = 1; number <= text.lines(); ++number)
      files[file] += lines.contains(number) ? lines.at(number) : text.line(number);
  }
  return files;
}

std::string Patch::diff() const {
  std::string all;
  for (const auto& [file, lines] : edited_lines(true)) {
    // A tab ends a name that has spaces.
    const char* name_end = file.find(' ') == std::string::npos ? "" : "\t";
    all += fmt::format("--- {0}{1}\n+++ {0}{1}\n{2}", file, name_end,
                       hunks_of(marked_lines(sources_.at(file), lines)));
  }
  return all;
}

bool Patch::changes_a_function_to_a_builtin() const {
  return std::ranges::any_of(
      edits_, [](const Edit& edit) { return edit.text.starts_with("__hip_atomic_"); });
}

}  // namespace fenceline
