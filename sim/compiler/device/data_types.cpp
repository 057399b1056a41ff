#include "sim/compiler/device/data_types.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/compiler/driver/translation.h"
#include "sim/compiler/ir.h"

namespace fenceline::compiler {
using namespace llvm;

namespace {

constexpr size_t kMaxPointers = 256;  // Of one kernel.

// Without typedefs, qualifiers and enumerations.
const DIType* bare(const DIType* type) {
  if (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    const bool is_alias =
        is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                      dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type},
                     derived->getTag());
    return is_alias ? bare(derived->getBaseType()) : type;
  }
  const auto* composite = dyn_cast_or_null<DICompositeType>(type);
  const bool is_enumeration = composite && composite->getTag() == dwarf::DW_TAG_enumeration_type;
  return is_enumeration ? bare(composite->getBaseType()) : type;
}

DataType::Kind kind_of(const DIBasicType& type) {
  if (type.getEncoding() == dwarf::DW_ATE_float) return DataType::Kind::kFloat;
  return type.getSignedness() == DIBasicType::Signedness::Signed ? DataType::Kind::kSigned
                                                                 : DataType::Kind::kUnsigned;
}

SmallVector<const DIDerivedType*> fields_of(const DICompositeType& record) {
  SmallVector<const DIDerivedType*> fields;
  for (const DINode* element : record.getElements()) {
    const auto* field = dyn_cast_or_null<DIDerivedType>(element);
    if (field && is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, field->getTag()) &&
        !field->isStaticMember() && !field->isBitField() && !field->isVirtual())
      fields.push_back(field);
  }
  return fields;
}

}  // namespace

TypeId DataTypes::append(DataType type) {
  if (type.size == 0) return kNoType;
  table_.push_back(std::move(type));
  return static_cast<TypeId>(table_.size() - 1);
}

TypeId DataTypes::add_array(const DICompositeType& array) {
  TypeId id = add(array.getBaseType());
  const DINodeArray extents = array.getElements();
  for (unsigned i = extents.size(); i-- > 0;) {
    const auto* range = dyn_cast<DISubrange>(extents[i]);
    const auto* count = range ? dyn_cast_if_present<ConstantInt*>(range->getCount()) : nullptr;
    // Memory is taken for an array of its type in any case.
    if (!count || count->isNegative()) return id;
    id = append(
        {DataType::Kind::kArray, table_[raw(id)].size * count->getZExtValue(), {{.type = id}}});
  }
  return id;
}

TypeId DataTypes::add(const DIType* type) {
  type = bare(type);
  if (!type) return kNoType;
  if (const auto known = ids_.find(type); known != ids_.end()) return known->second;
  DataType data{DataType::Kind::kPointer, type->getSizeInBits() / 8};
  if (const auto* basic = dyn_cast<DIBasicType>(type)) data.kind = kind_of(*basic);
  if (const auto* composite = dyn_cast<DICompositeType>(type)) {
    if (composite->getTag() == dwarf::DW_TAG_array_type) return ids_[type] = add_array(*composite);
    data.kind = DataType::Kind::kRecord;
    for (const DIDerivedType* field : fields_of(*composite)) {
      // A name that is reserved for the implementation, as inside std::atomic, means nothing to
      // users.
      const StringRef name = field->getName().starts_with("_") ? "" : field->getName();
      const auto* base = dyn_cast_or_null<DICompositeType>(bare(field->getBaseType()));
      const bool is_empty =
          base && base->getTag() != dwarf::DW_TAG_array_type && fields_of(*base).empty();
      if (!is_empty)
        data.members.push_back(
            {name.str(), field->getOffsetInBits() / 8, add(field->getBaseType())});
    }
  }
  return ids_[type] = append(std::move(data));
}

TypeId DataTypes::of(const GlobalVariable& variable) {
  SmallVector<DIGlobalVariableExpression*> described;
  variable.getDebugInfo(described);
  return described.empty() ? kNoType : add(described.front()->getVariable()->getType());
}

void DataTypes::find_pointers(const DIType* type, PassedPointer place,
                              std::vector<PassedPointer>& found) {
  type = bare(type);
  if (!type || found.size() >= kMaxPointers) return;
  if (type->getTag() == dwarf::DW_TAG_pointer_type) {
    place.pointee = add(cast<DIDerivedType>(type)->getBaseType());
    // Bytes may be anything.
    if (table_[raw(place.pointee)].size > 1) found.push_back(place);
    return;
  }
  const auto* composite = dyn_cast<DICompositeType>(type);
  if (!composite || type->getTag() == dwarf::DW_TAG_union_type) return;
  const auto inner = [&](const DIType* part, uint64_t bits) {
    find_pointers(part, {place.argument, static_cast<uint32_t>(place.offset + bits / 8)}, found);
  };
  for (const DIDerivedType* field : fields_of(*composite))
    inner(field->getBaseType(), field->getOffsetInBits());
  const DIType* element =
      type->getTag() == dwarf::DW_TAG_array_type ? bare(composite->getBaseType()) : nullptr;
  const uint64_t stride = element ? element->getSizeInBits() : 0;
  for (uint64_t bits = 0; stride != 0 && bits < type->getSizeInBits(); bits += stride)
    inner(element, bits);
}

std::vector<PassedPointer> DataTypes::pointers_of(const Function& kernel) {
  const DISubprogram* source = kernel.getSubprogram();
  if (!source || !source->getType()) return {};
  const DITypeRefArray types = source->getType()->getTypeArray();  // The first is the result's.
  std::vector<PassedPointer> found;
  for (uint32_t i = 0; types.size() == kernel.arg_size() + 1 && i < kernel.arg_size(); ++i)
    find_pointers(types[i + 1], {i}, found);
  return found;
}

void keep_only_lines(Module& device) {
  const SmallVector<DICompileUnit*> units(device.debug_compile_units());
  if (units.empty() ||
      any_of(units, [](const DICompileUnit* unit) { return unit->getFlags() != kOnlyForTypes; }))
    return;
  for (Function* function : definitions_in(device)) {
    for (Instruction* instruction : instructions_of(*function)) {
      instruction->dropDbgRecords();
      instruction->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    }
  }
  DebugInfoFinder finder;
  finder.processModule(device);
  device.getNamedMetadata("llvm.dbg.cu")->clearOperands();
  DIBuilder builder(device);
  const DICompileUnit& first = *units.front();
  DICompileUnit* lines = builder.createCompileUnit(
      first.getSourceLanguage(), first.getFile(), first.getProducer(), first.isOptimized(), "", 0,
      "", DICompileUnit::LineTablesOnly, 0, true, false, DICompileUnit::DebugNameTableKind::None);
  for (DISubprogram* function : finder.subprograms()) {
    if (!function->getUnit()) continue;
    function->replaceUnit(lines);
    function->replaceRetainedNodes(nullptr);
  }
  builder.finalize();
}

}  // namespace fenceline::compiler
