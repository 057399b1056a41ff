#include "sim/compiler/unit.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

const SourceFile& Unit::file_of(const DILocation& location) {
  if (const auto found = files_.find(location.getFile()); found != files_.end())
    return found->second;
  const auto path = folder / location.getDirectory().str() / location.getFilename().str();
  return files_.emplace(location.getFile(), path).first->second;
}

std::vector<uint32_t> Unit::stack_of(const DebugLoc& innermost) {
  std::vector<uint32_t> stack;
  for (const DILocation* at = innermost.get(); at; at = at->getInlinedAt()) {
    const DISubprogram* function = at->getScope()->getSubprogram();
    if (at->getLine() == 0 || function->getName().contains("__device_stub__")) continue;
    const auto [entry, is_new] = frames_.try_emplace(
        {function->getRawName(), at->getFile(), at->getLine(), at->getColumn()}, frames_.size());
    stack.push_back(entry->second);
    if (!is_new) continue;
    manifest.frames.push_back(
        file_of(*at).frame(function->getName().str(), at->getLine(), at->getColumn()));
  }
  return stack;
}

bool Unit::has_user_frame(const DebugLoc& location) {
  for (const DILocation* at = location.get(); at; at = at->getInlinedAt()) {
    if (at->getLine() != 0 && !file_of(*at).is_system()) return true;
  }
  return false;
}

LocalSite Unit::add_site(Site site, const DebugLoc& location) {
  site.stack = stack_of(location);
  manifest.sites.push_back(std::move(site));
  return static_cast<LocalSite>(manifest.sites.size() - 1);
}

Value* Unit::emit_site(Builder& builder, Site site) {
  return emit_site_id(builder, add_site(std::move(site), builder.getCurrentDebugLocation()));
}

void Unit::emit_unsupported(Builder& builder, const std::string& what) {
  call_hook(builder, "fenceline_unsupported", builder.getVoidTy(),
            {emit_site(builder, {.op = Op::kUnsupported, .text = what})});
}

void Unit::emit_unsupported_if(Builder& builder, Value* condition, const std::string& what) {
  emit_if(builder, condition, [&]() -> Value* {
    call_hook(builder, "fenceline_unsupported", builder.getVoidTy(),
              {emit_site(builder, {.op = Op::kCall, .text = what})});
    return nullptr;
  });
}

LocalSite local_site_of(const Value& id) {
  return static_cast<LocalSite>(
      cast<ConstantInt>(cast<Instruction>(id).getOperand(1))->getZExtValue());
}

Value* emit_site_id(Builder& builder, LocalSite site) {
  Value* address = external_variable(builder, kFirstSiteSymbol, sizeof(uint32_t));
  Value* first = load_own(builder, builder.getInt32Ty(), address);
  return builder.CreateAdd(first, builder.getInt32(raw(site)));
}

}  // namespace fenceline::compiler
