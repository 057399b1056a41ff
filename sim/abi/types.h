// What the debug information says of the data that kernels are given, so that reports can name a
// member and show its value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fenceline {

enum class TypeId : uint32_t {};  // An index into its unit's table.
constexpr TypeId kNoType{0};

struct DataType {
  enum class Kind : uint8_t { kUnknown, kSigned, kUnsigned, kFloat, kPointer, kRecord, kArray };

  struct Member {
    std::string name;  // Empty for a base class, and for an array's element.
    uint64_t offset = 0;
    TypeId type = kNoType;
  };

  Kind kind = Kind::kUnknown;
  uint64_t size = 0;
  std::vector<Member> members;  // An array has one, which stands for all of its elements.
};

// The type of what some memory holds, once or as an array.
class TypeRef {
 public:
  // One level down from a record or an array.
  struct Step;

  TypeRef() = default;
  TypeRef(const std::vector<DataType>& table, TypeId id) : table_(&table), id_(id) {}

  explicit operator bool() const { return id_ != kNoType; }
  const DataType* operator->() const { return &(*table_)[static_cast<size_t>(id_)]; }

  // The one member or element that holds all the bytes.
  std::optional<Step> step_to(uint64_t offset, uint64_t size) const;
  // Whether an object like `other` may begin at the offset, in an array of this type.
  bool has_at(uint64_t offset, TypeRef other) const;

 private:
  const std::vector<DataType>* table_ = nullptr;
  TypeId id_ = kNoType;
};

struct TypeRef::Step {
  TypeRef type;
  uint64_t offset = 0;
  const std::string* name = nullptr;  // Null for an element.
};

}  // namespace fenceline
