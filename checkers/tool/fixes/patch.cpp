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

bool is_same_place(const Frame& a, const Frame& b) {
  return a.line == b.line && a.column == b.column && a.file == b.file;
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

// With the prefix before each of its lines.
std::string diff_lines(char prefix, std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    shown.append(1, prefix).append(text.substr(0, size));
    text.remove_prefix(size);
  }
  return shown.ends_with('\n') ? shown : shown + "\n\\ No newline at end of file\n";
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
  const auto statement =
      place && other_place ? text.statement_apart(*place, *other_place) : std::nullopt;
  if (!statement) return {};

  constexpr const char* kBarrier = "__syncthreads();";
  const std::string_view start =
      text.line(text.replace({statement->begin, statement->begin}, "")->line);
  const std::string_view indent = start.substr(0, start.find_first_not_of(" \t"));
  const bool starts_line = start.data() + indent.size() == &text.text()[statement->begin];
  const std::string line_break =
      fmt::format("{}{}", start.ends_with("\r\n") ? "\r\n" : "\n", indent);
  if (change.type == Change::Type::kBarrierBefore)
    return {*text.replace({statement->begin, statement->begin},
                          kBarrier + (starts_line ? line_break : " "))};

  // A comment that follows the statement stays with it.
  const size_t line_end =
      std::min(text.text().find_first_of("\r\n", statement->end), text.text().size());
  const std::string_view rest = text[{statement->end, line_end}];
  const size_t next = rest.find_first_not_of(" \t");
  const bool ends_line = starts_line && (next == rest.npos || rest.substr(next).starts_with("//"));
  const size_t end = ends_line ? line_end : statement->end;
  const std::optional<Edit> edit =
      text.replace({end, end}, (ends_line ? line_break : " ") + kBarrier);
  return edit ? std::vector{*edit} : std::vector<Edit>{};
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

std::string Patch::diff_of(const std::string& file,
                           const std::map<uint32_t, std::string>& lines) const {
  const SourceText& text = sources_.at(file);
  // A tab ends a name that has spaces.
  const char* name_end = file.find(' ') == std::string::npos ? "" : "\t";
  std::string diff = fmt::format("--- {0}{1}\n+++ {0}{1}\n", file, name_end);
  uint32_t added = 0;
  for (auto next = lines.begin(); next != lines.end();) {
    const uint32_t first = std::max(next->first - 1, 1U);
    const uint32_t added_before = added;
    std::string body;
    uint32_t number = first;
    // One line of context stands on each side of a change.
    for (; number <= text.lines() &&
           (lines.contains(number + 1) || lines.contains(number) || lines.contains(number - 1));
         ++number) {
      const std::string_view before = text.line(number);
      if (next == lines.end() || next->first != number) {
        body += diff_lines(' ', before);
        continue;
      }
      const std::string_view after = next++->second;
      added += std::ranges::count(after, '\n') - std::ranges::count(before, '\n');
      const bool only_adds = after.size() > before.size() && before.ends_with('\n');
      if (only_adds && after.starts_with(before)) {
        body += diff_lines(' ', before) + diff_lines('+', after.substr(before.size()));
      } else if (only_adds && after.ends_with(before) &&
                 after[after.size() - before.size() - 1] == '\n') {
        body += diff_lines('+', after.substr(0, after.size() - before.size())) +
                diff_lines(' ', before);
      } else {
        body += diff_lines('-', before) + diff_lines('+', after);
      }
    }
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first, number - first, first + added_before,
                        number - first + added - added_before, body);
  }
  return diff;
}

std::string Patch::diff() const {
  std::string all;
  for (const auto& [file, lines] : edited_lines(true)) all += diff_of(file, lines);
  return all;
}

}  // namespace fenceline
