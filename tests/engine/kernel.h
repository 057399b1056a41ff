// Kernels for the engine that are written in C++, as lists of instructions, and need no compiler.
#pragma once

#include <functional>

#include "sim/engine/gpu/plain_access.h"

namespace fenceline::test {

// The lane that is running.
struct Running {
  uint32_t thread() const { return lane.local_id[0]; }
  uint32_t workgroup() const { return machine.port().workgroup->id[0]; }
  int& shared(uint32_t index) const {
    return std::bit_cast<int*>(machine.port().workgroup->lds_base + abi::kLdsGap)[index];
  }

  // Plain accesses, reported as compiled code reports them.
  void read(const void* from, size_t size) const;
  void write(void* to, size_t size, const void* data) const;
  int load(const int& from) const;
  void store(int& to, int value) const;

  Machine& machine;
  abi::Lane& lane;
  SiteId site;
};

struct Instruction {
  // The lane suspends at any but a plain access, and finds the result in `lane.value`.
  Site site;
  // Runs first. It makes the accesses of a plain one, and sets the operands of any other.
  std::function<void(const Running&)> body = [](const Running&) {};
  // Lanes for which this is false go past it.
  std::function<bool(const Running&)> guard = [](const Running&) { return true; };
  size_t back = 0;    // A back edge leads this many instructions back.
  uint32_t line = 0;  // For findings, if it is not 0.
};
using Code = std::vector<Instruction>;

Instruction plain(std::function<void(const Running&)> body);
Instruction only_if(std::function<bool(const Running&)> guard, Instruction instruction);
Instruction syncthreads();
// At system scope.
Instruction atomic(Op op, Order order, int& word, int operand = 0);
// Goes back to the instruction before it, an atomic load, for as long as that reads 0.
Instruction repeat_while_zero();
// The same, without end, and with progress in every iteration.
Instruction repeat_for_ever();

class Kernel {
 public:
  static constexpr uint32_t kSharedInts = 256;

  Kernel(Machine& machine, SiteTable& sites, Code code);
  KernelCall call(uint32_t workgroups, uint32_t threads) const;

  KernelInfo info;

 private:
  struct LaneFrame;
  static void enter(const void* arguments);
  static void resume(void* frame);

  Machine& machine_;
  Code code_;
  LoadedModule module_;
};

}  // namespace fenceline::test
