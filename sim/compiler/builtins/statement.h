// One instruction of an inline assembly block.
#pragma once

#include "sim/compiler/builtins/cache_bits.h"

namespace fenceline::compiler {

class Statement {
 public:
  // `registers` holds the present value of each of the block's operands.
  Statement(llvm::StringRef line, Builder& builder, std::vector<llvm::Value*>& registers);

  llvm::StringRef mnemonic() const { return mnemonic_; }
  size_t size() const { return operands_.size(); }
  llvm::StringRef text(size_t index) const { return index < size() ? operands_[index] : ""; }
  const CacheBits& bits() const { return bits_; }

  // These note a failure for an operand that they do not understand, and then carry on with zero.
  llvm::Value* read(size_t index, llvm::Type* type);
  void write(size_t index, llvm::Value* value);
  uint64_t number(size_t index) { return number_in(text(index)); }
  uint64_t number_in(llvm::StringRef text);
  // Of a flat or global access, which may have a scalar base as its operand `base`.
  llvm::Value* address(size_t index, size_t base);
  // That of the modifier, which `address` then leaves out.
  int64_t take_offset() { return std::exchange(offset_, 0); }
  void expect(bool condition) { understood_ &= condition; }
  // Notes a failure if there are more operands or modifiers.
  void expect_at_most(size_t count) { understood_ &= size() <= count; }
  bool understood() const { return understood_; }

 private:
  void give_up() { understood_ = false; }
  llvm::Value** register_in(llvm::StringRef text);
  bool take_modifier(llvm::StringRef word);

  Builder& builder_;
  std::vector<llvm::Value*>& registers_;
  llvm::StringRef mnemonic_;
  std::vector<llvm::StringRef> operands_;
  CacheBits bits_;
  int64_t offset_ = 0;
  bool understood_ = true;
};

}  // namespace fenceline::compiler
