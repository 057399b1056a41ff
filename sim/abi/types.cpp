#include "sim/abi/types.h"

namespace fenceline {

std::optional<TypeRef::Step> TypeRef::step_to(uint64_t offset, uint64_t size) const {
  std::optional<Step> found;
  for (const DataType::Member& member : (*this)->members) {
    const TypeRef type(*table_, member.type);
    if (!type) continue;
    const bool is_element = (*this)->kind == DataType::Kind::kArray;
    const uint64_t start = is_element ? offset - offset % type->size : member.offset;
    if (offset < start || offset + size > start + type->size) continue;
    if (found) return std::nullopt;  // It is a union.
    found = {type, start, is_element ? nullptr : &member.name};
  }
  return found;
}

bool TypeRef::has_at(uint64_t offset, TypeRef other) const {
  offset %= (*this)->size;
  if (offset == 0 && (*this)->kind == other->kind && (*this)->size == other->size) return true;
  const std::optional<Step> step = step_to(offset, other->size);
  return step && step->type.has_at(offset - step->offset, other);
}

}  // namespace fenceline
