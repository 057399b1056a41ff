// What the passes over one translation unit share: its manifest and its sites.
#pragma once

#include <map>
#include <set>

#include "sim/abi/abi.h"
#include "sim/abi/manifest.h"
#include "sim/compiler/device/data_types.h"
#include "sim/compiler/driver/source_file.h"
#include "sim/compiler/ir.h"
#include "sim/compiler/real_code/graph.h"

namespace fenceline::compiler {

// Sites are numbered from 0 in a unit; the runtime says at start-up where that range lies.
enum class LocalSite : uint32_t {};

constexpr const char* kFirstSiteSymbol = "fenceline.first_site";

class Unit {
 public:
  // The site's stack is that of the debug location.
  LocalSite add_site(Site site, const llvm::DebugLoc& location);
  Site& operator[](LocalSite site) { return manifest.sites[raw(site)]; }

  const SourceFile& file_of(const llvm::DILocation& location);
  bool has_user_frame(const llvm::DebugLoc& location);

  // Emits the run-time id of a new site at the builder's debug location.
  llvm::Value* emit_site(Builder& builder, Site site);
  // Emits a call that ends the run as inconclusive.
  void emit_unsupported(Builder& builder, const std::string& what);
  // The same for a case that may never arise, and so is not listed unless it does.
  void emit_unsupported_if(Builder& builder, llvm::Value* condition, const std::string& what);

  Manifest manifest;
  std::vector<Graph> sources;  // Of its kernels.
  DataTypes types{manifest.types};
  std::filesystem::path folder;  // What relative paths in the debug information start from.
  // Lanes suspend at these only when they run out of fuel, or an iteration has changed nothing.
  std::set<LocalSite> rare_back_edges;

 private:
  std::vector<uint32_t> stack_of(const llvm::DebugLoc& location);

  std::map<const llvm::DIFile*, SourceFile> files_;
  std::map<std::tuple<const void*, const void*, uint32_t, uint32_t>, uint32_t> frames_;
};

llvm::Value* emit_site_id(Builder& builder, LocalSite site);
// The reverse.
LocalSite local_site_of(const llvm::Value& id);

}  // namespace fenceline::compiler
