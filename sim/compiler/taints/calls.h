// The calls by which a twin hands taints to the runtime and gets them back, 8 bytes at a time.
#pragma once

#include "sim/abi/abi.h"
#include "sim/compiler/taints/propagation.h"
#include "sim/compiler/unit.h"

namespace fenceline::compiler {

class TaintCalls : public Builder {
 public:
  using Sites = llvm::DenseMap<const llvm::DILocation*, LocalSite>;
  // The arguments that name one piece of a value, given its offset and size in bytes.
  using Piece = llvm::function_ref<llvm::SmallVector<llvm::Value*>(uint64_t, uint64_t)>;

  // Emits before `place`, for the line of `subject`.
  TaintCalls(Unit& unit, Sites& sites, const llvm::Instruction& subject, llvm::Instruction* place);

  llvm::Value* site();
  llvm::Value* flat(llvm::Value* pointer, uint64_t offset = 0);
  // The hooks' names begin with "fenceline_taint_", which `name` leaves out.
  llvm::Value* call(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                    llvm::Type* result = nullptr);

  Taint fetch(llvm::StringRef name, llvm::Type* type, Piece piece);
  void send(llvm::StringRef name, llvm::Type* type, const Taint& taint, Piece piece);
  // The same for pieces that are numbered from `first`.
  Taint fetch(llvm::StringRef name, llvm::Type* type, uint32_t first);
  void send(llvm::StringRef name, llvm::Type* type, const Taint& taint, uint32_t first);
  uint32_t pieces_of(llvm::Type* type) { return llvm::divideCeil(size_of(type), kPieceBytes); }

  void use(const Taint& taint, abi::Use how);

 private:
  static constexpr uint64_t kPieceBytes = 8;
  uint64_t size_of(llvm::Type* type);

  Unit& unit_;
  Sites& sites_;
};

}  // namespace fenceline::compiler
