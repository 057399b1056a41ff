#include "checkers/members.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <utility>
#include <vector>

namespace fenceline {
namespace {

using DataKind = DataType::Kind;

// Adds the subscript of the elements that hold the bytes, and returns whether that is only one.
bool add_subscript(MemberPath& path, uint64_t element, uint64_t offset, uint64_t size) {
  const uint64_t first = offset / element;
  const uint64_t last = (offset + size - 1) / element;
  path.text += first == last ? fmt::format("[{}]", first) : fmt::format("[{}..{}]", first, last);
  path.is_exact = offset % element == 0 && size % element == 0;
  return first == last;
}

TypeRef scalar_at(TypeRef type, uint64_t offset) {
  offset %= type->size;
  while (const auto step = type.step_to(offset, 1)) {
    type = step->type;
    offset -= step->offset;
  }
  return offset == 0 && type->members.empty() ? type : TypeRef{};
}

std::string show(DataKind kind, uint32_t size, uint64_t bits) {
  if (kind == DataKind::kFloat && size == sizeof(float))
    return fmt::format("{:#}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (kind == DataKind::kFloat && size == sizeof(double))
    return fmt::format("{:#}", std::bit_cast<double>(bits));
  const __int128_t number = as_number(bits, 8 * size, kind == DataKind::kSigned);
  if (kind == DataKind::kSigned || kind == DataKind::kUnsigned) return fmt::format("{}", number);
  return fmt::format("{:#x}", number);
}

}  // namespace

MemberPath path_to(const Region& region, uint64_t offset, uint64_t size) {
  TypeRef type = region.type;
  if (!type || size == 0 || !region.contains(region.base + offset, size)) return {};
  MemberPath path{.is_exact = size == type->size};
  // An allocation is reached through a pointer, and may be an array.
  const char* dot = region.name ? "." : "->";
  if (region.size > type->size || (!region.name && type->kind != DataKind::kRecord)) {
    if (!add_subscript(path, type->size, offset, size)) return path;
    offset %= type->size;
    dot = ".";
  }
  while (size < type->size || (type->kind == DataKind::kRecord && path.members.empty())) {
    const auto step = type.step_to(offset, type->kind == DataKind::kArray ? 1 : size);
    if (!step) break;
    if (!step->name) {
      if (!add_subscript(path, step->type->size, offset, size)) break;
    } else if (!step->name->empty()) {
      path.text += std::exchange(dot, ".") + *step->name;
      path.members.push_back(step->name);
    }
    type = step->type;
    offset -= step->offset;
    path.is_exact = size == type->size;
  }
  return path;
}

bool are_alike(const Region& region, uint64_t first, uint64_t second, uint64_t size) {
  return path_to(region, first, size).members == path_to(region, second, size).members;
}

WordFormat::WordFormat(const Region* region, uint64_t offset, uint32_t size, const ExitTest& test)
    : test_(test),
      size_(size),
      element_size_(size),
      kind_(test.is_signed || test.read_is_signed ? DataKind::kSigned : DataKind::kUnsigned) {
  const TypeRef scalar = region && region->type ? scalar_at(region->type, offset) : TypeRef{};
  if (!scalar || size % scalar->size != 0 || (test.is_known() && scalar->size != size)) return;
  // A test that orders values says itself how the program means them.
  const bool is_ordered = test.relation > Relation::kNotEqual && !test.wraps;
  if (is_ordered || (test.is_known() && scalar->kind == DataKind::kFloat)) return;
  element_size_ = scalar->size;
  kind_ = scalar->kind;
}

std::string WordFormat::operator()(uint64_t value) const {
  if (test_.is_known() && test_.bits > test_.read_bits && test_.read_bits == 8 * size_)
    return fmt::format("{}", as_number(value, test_.read_bits, test_.read_is_signed));
  std::vector<std::string> elements;
  for (uint32_t at = 0; at < size_; at += element_size_)
    elements.push_back(show(kind_, element_size_, value >> 8 * at));
  return elements.size() == 1 ? elements[0] : fmt::format("{{{}}}", fmt::join(elements, ", "));
}

std::string WordFormat::wanted(uint64_t value) const {
  if (test_.bits == 8 * size_) return (*this)(value);
  return fmt::format("{}", as_number(value, test_.bits, test_.is_signed || test_.read_is_signed));
}

}  // namespace fenceline
