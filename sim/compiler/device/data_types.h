// Copies into the manifest the types of what kernels point to, and of their variables.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <map>

#include "sim/abi/manifest.h"

namespace fenceline::compiler {

class DataTypes {
 public:
  explicit DataTypes(std::vector<DataType>& table) : table_(table) {}

  TypeId of(const llvm::GlobalVariable& variable);
  std::vector<PassedPointer> pointers_of(const llvm::Function& kernel);

 private:
  TypeId add(const llvm::DIType* type);
  TypeId add_array(const llvm::DICompositeType& array);
  TypeId append(DataType type);
  void find_pointers(const llvm::DIType* type, PassedPointer place,
                     std::vector<PassedPointer>& found);

  std::vector<DataType>& table_;
  std::map<const llvm::DIType*, TypeId> ids_;
};

// Unless the user has asked for more, nothing but its lines is to reach the object file. The types
// can still be read.
void keep_only_lines(llvm::Module& device);

}  // namespace fenceline::compiler
