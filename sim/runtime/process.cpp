#include "sim/runtime/process.h"

#include <fmt/format.h>
#include <pthread.h>

#include "sim/runtime/endings.h"
#include "sim/runtime/libc/uncontrolled.h"
#include "sim/runtime/unsupported.h"

fenceline::abi::Port fenceline_port{};

namespace fenceline {

Process::Process(Machine& machine, LoadedProgram& program, std::function<void()> finish)
    : machine_(machine), program_(program), finish_(std::move(finish)) {
  image().override_sites(machine.options().overrides);
  for (const Device& gpu : machine.devices())
    contexts_.emplace_back(machine, image(), machine.device(gpu.id), callback_turn_);
  turns_.emplace_back().take();
  watch_process();
  machine.start(*this);
  for (const ManagedVariable& variable : image().managed) create_managed(variable);
}

std::pair<HostThread*, Turn*> Process::add_thread() {
  return {&machine_.add_host_thread(), &turns_.emplace_back()};
}

// Once `next` runs it may add to the list, so nothing is looked up after that.
void Process::pass_turn(const HostThread* self, const HostThread& next) {
  Turn* own = self ? &turns_[self->ordinal] : nullptr;
  turns_[next.ordinal].give();
  if (own) own->await();
}

void Process::start_thread(void* (*routine)(void*), void* argument) {
  pthread_t handle{};
  pthread_create(&handle, nullptr, routine, argument);
}

void Process::add_managed(const ManagedVariable& variable) {
  create_managed(image().managed.emplace_back(variable));
}

void Process::create_managed(const ManagedVariable& variable) {
  const auto& [module, index] = variable.on_device;
  const Allocation& allocation = machine_.allocate_or_stop(
      {.kind = RegionKind::kManaged,
       .initialized = true,
       .size = variable.size,
       .name = &module->manifest.variables[index].name,
       .type = {module->manifest.types, module->manifest.variables[index].type}});
  *variable.on_host = to_pointer(allocation.base);
  if (variable.initial_value) std::memcpy(*variable.on_host, variable.initial_value, variable.size);
}

void Process::expect_failure(Diagnostic reason) {
  if (!expected_failure_) expected_failure_ = std::move(reason);
}

void Process::exit(int status) {
  if ((status & 0xff) != 0) {
    reached_exit_ = true;
    expect_failure({.kind = Diagnostic::Kind::kProgramFailed,
                    .what = fmt::format("the program exited with status {}", status & 0xff),
                    .where = machine_.running()});
    stop(*expected_failure_);
  }
  // Work that nobody waited for is checked too.
  for (GpuContext& context : contexts_) context.drain("the end of the program");
  require_control(*this);
  reached_exit_ = true;
  machine_.stop();
}

void Process::refuse(std::string what, SiteId site) {
  stop({.kind = Diagnostic::Kind::kUnsupported,
        .what = std::move(what),
        .where = machine_.running(site)});
}

void Process::stop(const Diagnostic& diagnostic) {
  fenceline_port.machine = nullptr;
  failed_ = diagnostic.kind == Diagnostic::Kind::kProgramFailed;
  machine_.observer().on_diagnostic(diagnostic);
  if (diagnostic.kind == Diagnostic::Kind::kUnsupported) on_refusal(diagnostic.where.site);
  machine_.stop();
}

void Process::on_refusal(SiteId site) {
  list_unsupported(image(), module_kernels_, site, machine_.observer());
}

void Process::end_run() {
  for (const auto& callback : at_end_) callback(failed_);
  finish_();
}

}  // namespace fenceline
