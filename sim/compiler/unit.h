// What the passes over one translation unit share: its manifest, and ways to reach the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>

#include "sim/compiler/source_file.h"
#include "sim/model/abi.h"
#include "sim/model/program.h"

namespace fenceline::compiler {

using Builder = llvm::IRBuilder<>;

// Sites are numbered from 0 in a unit; the runtime says at start-up where that range lies.
enum class LocalSite : uint32_t {};

constexpr const char* kFirstSiteSymbol = "fenceline.first_site";

class Unit {
 public:
  // The site's stack is that of the debug location.
  LocalSite add_site(Site site, const llvm::DebugLoc& location);
  Site& operator[](LocalSite site) { return manifest.sites[raw(site)]; }

  bool has_user_frame(const llvm::DebugLoc& location);

  // Emits the run-time id of a new site at the builder's debug location.
  llvm::Value* emit_site(Builder& builder, Site site);
  // Emits a call that ends the run as inconclusive.
  void emit_unsupported(Builder& builder, const std::string& what);
  // The same for a case that may never arise, and so is not listed unless it does.
  void emit_unsupported_if(Builder& builder, llvm::Value* condition, const std::string& what);

  Manifest manifest;
  std::filesystem::path folder;  // What relative paths in the debug information start from.

 private:
  const SourceFile& file_of(const llvm::DILocation& location);
  std::vector<uint32_t> stack_of(const llvm::DebugLoc& location);

  std::map<const llvm::DIFile*, SourceFile> files_;
  std::map<std::tuple<const void*, uint32_t, uint32_t>, uint32_t> frames_;
};

llvm::Value* emit_site_id(Builder& builder, LocalSite site);

// Calls a function of the runtime.
llvm::CallInst* call_hook(Builder& builder, llvm::StringRef name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);
// The name of the function that the instruction calls directly, or nothing.
llvm::StringRef callee_name(const llvm::Instruction& instruction);

// The runtime's own memory. These accesses are marked so that no pass takes them for the program's.
llvm::Value* port_field(Builder& builder, size_t offset);
llvm::Value* lane_field(Builder& builder, size_t offset);
llvm::Value* workgroup_field(Builder& builder, size_t offset);
llvm::Value* load_own(Builder& builder, llvm::Type* type, llvm::Value* address);
void store_own(Builder& builder, llvm::Value* value, llvm::Value* address);
bool is_own(const llvm::Instruction& instruction);

// A first-class value as an integer of its own width, as 64 bits, and back again.
llvm::Value* to_integer(Builder& builder, llvm::Value* value);
llvm::Value* to_bits(Builder& builder, llvm::Value* value);
llvm::Value* from_bits(Builder& builder, llvm::Value* bits, llvm::Type* type);
llvm::Value* to_flat(Builder& builder, llvm::Value* pointer);

// Puts `value` in place of the instruction, and erases it. A null value stands for poison.
void replace(llvm::Instruction& instruction, llvm::Value* value);

// Continues in a block that runs only if `condition` holds, which is expected to be rare.
void enter_rare_branch(Builder& builder, llvm::Value* condition);

// Runs what `emit` emits only if `condition` holds. Returns its result, or else zero.
llvm::Value* emit_if(Builder& builder, llvm::Value* condition,
                     llvm::function_ref<llvm::Value*()> emit);
// A local of the function that the builder is in.
llvm::AllocaInst* add_local(Builder& builder, llvm::Type* type);

// A copy of the list, so that a pass may change the function as it goes.
std::vector<llvm::Instruction*> instructions_of(llvm::Function& function);

// A name as the source spells it, without parameters.
std::string readable_name(llvm::StringRef symbol);

}  // namespace fenceline::compiler
