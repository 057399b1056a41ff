#include "tests/engine/kernel.h"
#include "sim/engine/gpu/quick_access.h"

namespace fenceline::test {

void Running::read(const void* from, size_t size) const {
  const auto address = std::bit_cast<uintptr_t>(from);
  if (!QuickAccess(machine, lane).anywhere<ClaimKind::kRead>(site, address, size))
    LaneAccess(machine, site).read(address, size);
}

void Running::write(void* to, size_t size, const void* data) const {
  const auto address = std::bit_cast<uintptr_t>(to);
  if (!QuickAccess(machine, lane).anywhere<ClaimKind::kWrite>(site, address, size))
    LaneAccess(machine, site).write(address, size, data);
  std::memcpy(to, data, size);
}

int Running::load(const int& from) const {
  read(&from, sizeof from);
  return from;
}

void Running::store(int& to, int value) const { write(&to, sizeof to, &value); }

Instruction plain(std::function<void(const Running&)> body) { return {{}, std::move(body)}; }

Instruction only_if(std::function<bool(const Running&)> guard, Instruction instruction) {
  instruction.guard = std::move(guard);
  return instruction;
}

Instruction syncthreads() {
  return {{.op = Op::kBarrier, .scope = Scope::kWorkgroup, .fenced = true}};
}

Instruction atomic(Op op, Order order, int& word, int operand) {
  return {{.op = op, .order = order, .rmw = Rmw::kAdd, .size = sizeof word},
          [&word, operand](const Running& at) {
            at.lane.address = std::bit_cast<uintptr_t>(&word);
            at.lane.value = operand;
          }};
}

// A lane's value at a back edge says whether the iteration has left its private state unchanged.
Instruction repeat_while_zero() {
  return {{.op = Op::kBackEdge, .polls = true, .awaits = true},
          [](const Running& at) { at.lane.value = 1; },
          [](const Running& at) { return at.lane.value == 0; },
          1};
}

Instruction repeat_for_ever() {
  return {.site = {.op = Op::kBackEdge},
          .body = [](const Running& at) { at.lane.value = 0; },
          .back = 1};
}

// As a coroutine's does, it begins with the function that resumes it.
struct Kernel::LaneFrame {
  void (*resume)(void*);
  const Kernel* kernel;
  size_t next;
};

Kernel::Kernel(Machine& machine, SiteTable& sites, Code code)
    : machine_(machine), code_(std::move(code)) {
  std::vector<Site> own;
  std::vector<Frame> frames;
  for (const Instruction& instruction : code_) {
    own.push_back(instruction.site);
    own.back().position = own.size();
    own.back().region_begin = own.size() - instruction.back;
    if (instruction.line == 0) continue;
    own.back().stack = {static_cast<uint32_t>(frames.size())};
    frames.push_back({.file = "kernel", .line = instruction.line});
  }
  info = {.name = "kernel",
          .shared_variables = {{"shared", abi::kLdsGap, kSharedInts * sizeof(int)}},
          .has_atomics = true,
          .first_site = raw(sites.add(std::move(own), std::move(frames))),
          .sites = static_cast<uint32_t>(code_.size())};
}

KernelCall Kernel::call(uint32_t workgroups, uint32_t threads) const {
  const auto self = std::bit_cast<std::array<std::byte, sizeof(uintptr_t)>>(this);
  return {{&module_, &info, enter}, {workgroups}, {threads}, 0, {self.begin(), self.end()}};
}

void Kernel::enter(const void* arguments) {
  const Kernel* kernel = *static_cast<const Kernel* const*>(arguments);
  void*& frame = kernel->machine_.port().lane->frame;
  if (!frame) kernel->machine_.wavefront()->make_frames(sizeof(LaneFrame), alignof(LaneFrame));
  resume(new (frame) LaneFrame{resume, kernel, 0});
}

void Kernel::resume(void* frame) {
  auto& [unused, kernel, next] = *static_cast<LaneFrame*>(frame);
  abi::Lane& lane = *kernel->machine_.port().lane;
  for (lane.site = 0; lane.site == 0 && next < kernel->code_.size();) {
    const Running at{kernel->machine_, lane, static_cast<SiteId>(kernel->info.first_site + next)};
    const Instruction& instruction = kernel->code_[next++];
    if (!instruction.guard(at)) continue;
    instruction.body(at);
    if (instruction.site.op != Op::kAccess) lane.site = raw(at.site);
    if (instruction.back != 0) next -= instruction.back + 1;
  }
}

}  // namespace fenceline::test
