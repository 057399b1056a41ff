#include "sim/runtime/process.h"

#include <fmt/format.h>
#include <pthread.h>

#include <cstring>

#include "sim/runtime/endings.h"
#include "sim/runtime/processes/group.h"
#include "sim/runtime/unsupported.h"

[[gnu::aligned(64)]] fenceline::abi::Port fenceline_port{};

namespace fenceline {

Process::Process(ProcessGroup& group, ProcessId id, Lineage& lineage, LoadedProgram& program)
    : HostProcess(id, lineage.rank),
      group(group),
      lineage(lineage),
      machine_(group.machine),
      program_(program) {}

void Process::begin() {
  for (const Device& gpu : machine_.devices())
    contexts_.emplace_back(machine_, *this, machine_.device(gpu.id));
  for (const ManagedVariable& variable : program_.managed) create_managed(variable);
}

std::string Process::name() const {
  return machine_.registry().has_ranks
             ? fmt::format("rank {}", machine_.registry().shown_rank(rank))
             : "the program";
}

std::pair<HostThread*, Turn*> Process::add_thread() {
  HostThread& thread = machine_.add_host_thread(*this);
  return {&thread, &group.add_turn(*this, thread.ordinal)};
}

void Process::remove_thread(const HostThread& thread) {
  thread_states_.erase(thread.id);
  group.remove_turn(thread);
  machine_.remove_host_thread(thread);
}

// Once `next` runs it may add to the lists, so nothing is looked up after that.
void Process::pass_turn(const HostThread* self, Task& next) {
  Turn* own = self ? &Turn::own() : nullptr;
  if (next.kind == TaskKind::kHostThread) {
    group.turn_of(static_cast<HostThread&>(next)).give();
  } else {
    const auto step = [](void* task) {
      current_machine()->run_others(nullptr, static_cast<Task*>(task));
    };
    static_cast<Process&>(process_of(next)).first_turn->give({step, &next});
  }
  if (own) own->await();
}

void Process::visit(std::function<void()> work) {
  if (this == &machine_.process()) return work();
  struct Visit {
    std::function<void()> work;
    Turn& visitor;
  };
  const auto visit = std::make_unique<Visit>(std::move(work), Turn::own());
  const auto run = [](void* pointer) {
    static_cast<Visit*>(pointer)->work();
    static_cast<Visit*>(pointer)->visitor.give();
  };
  first_turn->give({run, visit.get()});
  Turn::own().await();
}

void Process::start_thread(void* (*routine)(void*), void* argument) {
  pthread_t handle{};
  pthread_create(&handle, nullptr, routine, argument);
}

void Process::add_managed(const ManagedVariable& variable) {
  create_managed(program_.managed.emplace_back(variable));
}

void Process::create_managed(ManagedVariable variable) {
  const auto& [module, index] = variable.on_device;
  const Allocation& allocation = machine_.allocate_or_stop(
      {.kind = RegionKind::kManaged,
       .initialized = true,
       .size = variable.size,
       .name = &module->manifest.variables[index].name,
       .type = {module->manifest.types, module->manifest.variables[index].type}});
  variable.address = allocation.base;
  *variable.on_host = to_pointer(allocation.base);
  if (variable.initial_value) std::memcpy(*variable.on_host, variable.initial_value, variable.size);
  managed.push_back(variable);
}

void Process::note_module_kernel(std::string symbol) {
  group.module_kernels.insert(std::move(symbol));
}

void Process::print(bool is_error, std::string text) {
  printed_.emplace_back(is_error, std::move(text));
  if (this == &machine_.process()) write_printed();
}

void Process::write_printed() {
  for (const auto& [is_error, text] : std::exchange(printed_, {}))
    std::fwrite(text.data(), 1, text.size(), is_error ? stderr : stdout);
}

void Process::expect_failure(Diagnostic reason) {
  if (!expected_failure_) expected_failure_ = std::move(reason);
}

void Process::drain(std::string_view call) {
  for (GpuContext& context : contexts_) context.drain(call);
}

void Process::exit(int status, bool flushes) {
  status &= 0xff;
  if (status != 0 && (!lineage.parent || is_rank)) {
    group.reached_exit = true;
    expect_failure({.kind = Diagnostic::Kind::kProgramFailed,
                    .what = fmt::format("{} exited with status {}", name(), status),
                    .where = machine_.running()});
    stop(*expected_failure_);
  }
  for (const auto& callback : at_exit_) callback();
  // Work that nobody waited for is checked too.
  drain("the end of the program");
  if (flushes && group.is_shared()) flush_streams();
  group.leave(*this, status);
}

void Process::refuse(std::string what, SiteId site) {
  stop({.kind = Diagnostic::Kind::kUnsupported,
        .what = std::move(what),
        .where = machine_.running(site)});
}

void Process::stop(const Diagnostic& diagnostic) {
  fenceline_port.machine = nullptr;
  group.failed = diagnostic.kind == Diagnostic::Kind::kProgramFailed;
  machine_.observer().on_diagnostic(diagnostic);
  if (diagnostic.kind == Diagnostic::Kind::kUnsupported)
    list_unsupported(image(), group.module_kernels, diagnostic.where.site, diagnostic.what,
                     machine_.observer());
  machine_.stop();
}

bool Process::take_break_request() { return std::exchange(group.break_requested, false); }

void Process::on_refusal(SiteId site) {
  list_unsupported(image(), group.module_kernels, site, {}, machine_.observer());
}

void Process::end_run() { group.end(); }

}  // namespace fenceline
