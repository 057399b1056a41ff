// The parts of LLVM's own pipeline that the compiler runs.
#pragma once

#include <filesystem>
#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
}  // namespace llvm

namespace fenceline::compiler {

// How hard the code generator tries. The IR is optimised either way.
enum class Effort : bool { kFastCode, kQuickCompile };

// Function bodies are read when they are needed.
std::unique_ptr<llvm::Module> load_lazily(const std::filesystem::path& path,
                                          llvm::LLVMContext& context);
std::unique_ptr<llvm::Module> load(const std::filesystem::path& path, llvm::LLVMContext& context);

// Moves locals into registers and folds constants. It moves no access and merges no paths.
void promote_locals(llvm::Function& function);

// Makes the control flow reducible, and gives each loop one latch and its own exit blocks.
void normalize_loops(llvm::Function& function);

// Turns each llvm.masked.* into branches and accesses of single elements.
void scalarize_masked_intrinsics(llvm::Function& function);

// Also moves the simplest locals into registers.
void remove_dead_code(llvm::Function& function);
void simplify_branches(llvm::Function& function);
// Splits short vectors and drops what is repeated or unused. It turns no branch round. Afterwards a
// value leaves a loop only through a phi, and no edge is critical.
void prepare_for_widening(llvm::Function& function);

// Inlines what is cheap, and does nothing else but promote locals.
void inline_small_functions(llvm::Module& module);

void remove_unused_globals(llvm::Module& module);

// Gives an empty module this computer's triple and data layout.
void make_native(llvm::Module& module);

// Optimises for this computer, splits coroutines and writes an object file.
void emit_object(llvm::Module& module, const std::filesystem::path& path, Effort effort);

}  // namespace fenceline::compiler
