#include "sim/compiler/driver/hints.h"

#include <llvm/Support/Regex.h>

namespace fenceline {

namespace {

// Both are regular expressions for how a name starts.
bool misses(const std::string& messages, const std::string& names, const std::string& headers) {
  return llvm::Regex(
             "error: ((use of undeclared identifier|unknown type name|no template named|call to "
             "undeclared function) '(" +
             names + ")|'(" + headers + ")[^']*' file not found)")
      .match(messages);
}

}  // namespace

std::string hint_for(const std::string& messages, const HipHeaders& hip) {
  if (misses(messages, "cuda[A-Z]|CU(result|device|stream|context|module)|__nv_",
             "cuda[_./]|cub/|cooperative_groups[./]|nccl\\.h|nvshmem"))
    return "fenceline: this looks like CUDA, and Fenceline checks HIP. Convert it with hipify-perl "
           "or hipify-clang, and check the result.\n";
  if (llvm::Regex("error: '__builtin_amdgcn_[^']*' needs target feature").match(messages))
    return "fenceline: that builtin is of another GPU, which --offload-arch names, as in "
           "--offload-arch=gfx950.\n";
  if (misses(messages, "(__)?(hip[A-Z_]|HIP(RT)?_)|__h[a-z2]|[_a-z0-9]*bfloat16|(un)?safeAtomic",
             "hip/|hsa/|roc(m|prim|wmma)[^/']*/|hipcub/"))
    return "fenceline: the headers in use are those of HIP " + hip.version_text() + ", under " +
           hip.root.string() +
           ". If that name is in another ROCm, --rocm-path=FOLDER takes its headers.\n";
  return {};
}

}  // namespace fenceline
