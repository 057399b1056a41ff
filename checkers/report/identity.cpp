#include "checkers/report/identity.h"

#include <algorithm>
#include <charconv>

namespace fenceline {
namespace {

using Variant = FindingKey::Variant;

// In the order of Variant.
constexpr std::array<std::string_view, 9> kStoredVariants{
    "", "", "signal", "transfer", "capture", "host", "output-differs", "leftovers", "lost"};

Variant variant_named(std::string_view name) {
  const auto* found = std::ranges::find(kStoredVariants, name);
  return found == kStoredVariants.end() ? Variant::kConstruct
                                        : static_cast<Variant>(found - kStoredVariants.begin());
}

// "ring.h:17;main.hip:52;"
std::string stored_path(const CallPath& path) {
  std::string text;
  for (const SourceLine& one : path) text += one.file + ":" + std::to_string(one.line) + ";";
  return text;
}

// Takes a path and the bar after it. A file's name ends at the first ":NUMBER;".
std::optional<CallPath> take_path(std::string_view& text) {
  CallPath path;
  for (size_t colon = 0; !text.starts_with('|');) {
    colon = text.find(':', colon);
    if (colon == text.npos) return std::nullopt;
    uint32_t line = 0;
    const auto [end, error] = std::from_chars(text.data() + ++colon, text.end(), line);
    if (error != std::errc() || end == text.end() || *end != ';') continue;
    path.push_back({std::string(text.substr(0, colon - 1)), line});
    text = {end + 1, text.end()};
    colon = 0;
  }
  text.remove_prefix(1);
  return path;
}

}  // namespace

FindingKey FindingKey::between(Kind kind, CallPath a, CallPath b, Variant variant,
                               std::string construct) {
  if (a < b) a.swap(b);
  return {kind, variant, std::move(a), std::move(b), std::move(construct)};
}

// "KIND|PATH|PATH|VARIANT", or only the variant if it has no lines.
std::string stored_form(const FindingKey& key) {
  std::string variant = std::string(kStoredVariants[raw(key.variant)]) + key.construct;
  if (key.variant >= Variant::kOutputs) return variant;
  const std::string a = stored_path(key.first);
  const std::string b = stored_path(key.second);
  return std::string(name(key.kind)) + "|" + std::max(a, b) + "|" + std::min(a, b) + "|" + variant;
}

std::optional<FindingKey> parse_key(std::string_view stored) {
  if (const Variant alone = variant_named(stored); alone >= Variant::kOutputs)
    return FindingKey{alone == Variant::kOutputs ? Kind::kOutputDiffers : Kind::kLimit, alone};
  const size_t bar = stored.find('|');
  const auto* kind = std::ranges::find(kKindNames, stored.substr(0, bar));
  if (bar == stored.npos || kind == kKindNames.end()) return std::nullopt;
  stored.remove_prefix(bar + 1);
  const std::optional<CallPath> a = take_path(stored);
  const std::optional<CallPath> b = a ? take_path(stored) : std::nullopt;
  if (!b) return std::nullopt;
  const Kind parsed = static_cast<Kind>(kind - kKindNames.begin());
  const bool is_construct = parsed == Kind::kUnsupported && !stored.empty();
  const Variant variant = is_construct ? Variant::kConstruct : variant_named(stored);
  return FindingKey::between(parsed, *a, *b, variant,
                             std::string(variant == Variant::kConstruct ? stored : ""));
}

}  // namespace fenceline
