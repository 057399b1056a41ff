// A compiled program's description: its sites, kernels and variables.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/abi/site.h"
#include "sim/abi/types.h"

namespace fenceline {

struct SharedVariable {
  std::string name;
  uint32_t offset = 0;  // In the simulated window, which leaves gaps between variables.
  uint32_t size = 0;
  bool dynamic = false;  // Its size is set by the launch. It comes last.
  TypeId type = kNoType;
};

struct Argument {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t packed_offset = 0;  // In a buffer that the program itself lays out.
  uint64_t written_words = 0;  // A bit for each 8 bytes that are a pointer through which it writes.
};

// A pointer that is a kernel's argument, or a part of one.
struct PassedPointer {
  uint32_t argument = 0;
  uint32_t offset = 0;
  TypeId pointee = kNoType;
};

struct KernelInfo {
  std::string symbol;
  std::string name;
  std::vector<Argument> arguments;
  std::vector<SharedVariable> shared_variables;
  uint32_t static_lds = 0;  // Bytes on the real GPU.
  uint32_t max_threads = 1024;
  uint32_t wave_size = kWaveSize;
  uint32_t vector_registers = 0;
  uint32_t scalar_registers = 0;
  bool has_atomics = false;  // Without them, nothing outside a workgroup can synchronise with it.
  bool signals = false;      // Has an atomic or volatile write.
  uint32_t first_site = 0;   // Its sites. They are numbered within its unit until that is loaded.
  uint32_t sites = 0;
  std::vector<PassedPointer> pointers;
};

// A pointer in a variable's initial value that must be moved to the same GPU's copy of its target.
struct Relocation {
  uint64_t offset = 0;
  uint32_t target = 0;
};

// A __device__ or __constant__ variable.
struct VariableInfo {
  std::string symbol;
  std::string name;
  uint64_t size = 0;
  std::vector<Relocation> relocations;
  TypeId type = kNoType;
};

// One translation unit.
struct Manifest {
  std::vector<Frame> frames;
  std::vector<Site> sites;
  std::vector<KernelInfo> kernels;
  std::vector<VariableInfo> variables;
  std::vector<uint64_t> constant_sizes;
  uint32_t functions = 0;                  // Device functions whose address is taken.
  std::vector<std::string> named_kernels;  // The symbols of those that its host code can launch.
  std::string target;                      // Such as gfx942.
  uint32_t wave_size = kWaveSize;
  uint32_t hip_version = 0;                 // HIP_VERSION in its headers, or 0 if it has none.
  bool per_thread_stream = false;           // Built with -fgpu-default-stream=per-thread.
  std::vector<DataType> types{DataType{}};  // The first stands for kNoType.
  std::string code_digest;  // It tells apart units that differ only in what they compute.
};

// A manifest travels from the compiler to the runtime inside the executable.
std::vector<uint8_t> encode_manifest(const Manifest& manifest);
Manifest decode_manifest(std::span<const uint8_t> bytes);

}  // namespace fenceline
