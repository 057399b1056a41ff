#include "sim/compiler/builtins/statement.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Commas, blanks and ampersands part the words, but not inside parentheses.
StringRef take_word(StringRef& text) {
  constexpr StringRef kSeparators = ", \t\r&";
  text = text.ltrim(kSeparators);
  size_t end = 0;
  for (int depth = 0; end < text.size() && (depth > 0 || !kSeparators.contains(text[end])); ++end)
    depth += (text[end] == '(' ? 1 : 0) - (text[end] == ')' ? 1 : 0);
  const StringRef word = text.take_front(end);
  text = text.drop_front(end);
  return word;
}

}  // namespace

Statement::Statement(StringRef line, Builder& builder, std::vector<Value*>& registers)
    : builder_(builder), registers_(registers), mnemonic_(take_word(line)) {
  if (!mnemonic_.consume_back("_e32")) mnemonic_.consume_back("_e64");
  for (StringRef word = take_word(line); !word.empty(); word = take_word(line)) {
    if (!take_modifier(word)) operands_.push_back(word);
  }
}

bool Statement::take_modifier(StringRef word) {
  bits_.sc0 |= word == "sc0";
  bits_.sc1 |= word == "sc1";
  bits_.glc |= word == "glc";
  bits_.nontemporal |= word == "nt" || word == "slc";
  if (!word.consume_front("offset:"))
    return is_contained({"sc0", "sc1", "glc", "nt", "slc", "dlc"}, word);
  offset_ = static_cast<int64_t>(number_in(word));
  return true;
}

// LLVM spells an operand $0 or ${0:modifier}.
Value** Statement::register_in(StringRef text) {
  size_t index = 0;
  if (!text.consume_front("$") || text.trim("{}").split(':').first.getAsInteger(10, index) ||
      index >= registers_.size())
    return nullptr;
  return &registers_[index];
}

uint64_t Statement::number_in(StringRef text) {
  Value** held = register_in(text.trim());
  if (const auto* constant = held ? dyn_cast<ConstantInt>(*held) : nullptr)
    return constant->getSExtValue();
  int64_t number = 0;
  understood_ &= !text.trim().getAsInteger(0, number);
  return number;
}

Value* Statement::read(size_t index, Type* type) {
  Value** held = register_in(text(index));
  // A literal means different things to floating-point and packed instructions.
  understood_ &= held != nullptr || type->isIntegerTy();
  if (!held) return from_bits(builder_, builder_.getInt64(number(index)), type);
  // No compiler folds assembly, and a mode register may change its result.
  return from_bits(builder_, to_integer(builder_, builder_.CreateFreeze(*held)), type);
}

void Statement::write(size_t index, Value* value) {
  Value** held = register_in(text(index));
  if (!held || (*held)->getType()->isAggregateType()) return give_up();
  *held = from_bits(builder_, to_integer(builder_, value), (*held)->getType());
}

Value* Statement::address(size_t index, size_t base) {
  expect_at_most(base + 1);
  const bool has_base = base < size() && text(base) != "off";
  Value** held = register_in(text(has_base ? base : index));
  Value* pointer = held && (*held)->getType()->isPointerTy()
                       ? *held
                       : read(has_base ? base : index, builder_.getPtrTy());
  if (has_base)
    pointer = builder_.CreatePtrAdd(pointer, to_bits(builder_, read(index, builder_.getInt32Ty())));
  return builder_.CreatePtrAdd(pointer, builder_.getInt64(offset_));
}

}  // namespace fenceline::compiler
