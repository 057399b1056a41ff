// What the driver asks of the program that has the passes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fenceline {

// The section in which an object keeps the bitcode that -fgpu-rdc leaves for the link.
constexpr const char* kDeviceCodeSection = ".fenceline.device";

// The flags that a unit's debug information records if the user has not asked for its types.
constexpr const char* kOnlyForTypes = "fenceline-types";

struct Translation {
  enum class Kind : uint8_t {
    kUnit,             // Host bitcode, and device bitcode unless it is plain C or C++.
    kRelocatableUnit,  // The device bitcode is only kept.
    kLinkedCode,       // What objects and archives have kept. Without any, there is no object.
    kCodeObject,       // Device bitcode alone.
    kForeignCode,      // The same, as text that a later LLVM may have written.
  };

  static void list(auto& x, const auto& all) {
    all(x.kind, x.device, x.host, x.object, x.target, x.hip_version);
  }

  bool needs_host_bitcode() const { return kind == Kind::kUnit || kind == Kind::kRelocatableUnit; }
  bool makes_code_object() const { return kind == Kind::kCodeObject || kind == Kind::kForeignCode; }

  Kind kind = Kind::kUnit;
  std::vector<std::string> device;
  std::string host;
  std::string object;  // Its folder may be used for other files.
  std::string target;  // Unless the device code names one.
  uint32_t hip_version = 0;
};

}  // namespace fenceline
