// What the Python package needs besides HIP: its lines, its ranks, its kernels and its ends.
// sim/python/fenceline/runtime.py declares these calls.
#include "sim/runtime/hip/modules.h"
#include "sim/runtime/hip/visible_gpus.h"
#include "sim/runtime/processes/fork.h"
#include "sim/runtime/processes/group.h"
#include "sim/runtime/python/outside.h"

namespace fenceline::python {
namespace {

Machine* set_aside = nullptr;

// Returns the side that it was on.
bool change_side(bool is_inside) {
  const bool was_inside = current_machine() != nullptr;
  if (is_inside != was_inside) std::swap(set_aside, fenceline_port.machine);
  return was_inside;
}

}  // namespace

Side::Side(bool is_inside) : was_inside_(change_side(is_inside)) {}
Side::~Side() { change_side(was_inside_); }

FENCELINE_EXPORT bool fenceline_python_change_side(bool is_inside) {
  return change_side(is_inside);
}

// Returns the site of a line that `caller` has called.
FENCELINE_EXPORT uint32_t fenceline_python_add_line(uint32_t caller, const char* file,
                                                    const char* function, const char* text,
                                                    const char* remark, uint32_t line,
                                                    uint32_t column, uint32_t indent,
                                                    bool is_system) {
  const Side inside(true);
  SiteTable& sites = Process::current()->image().sites;
  std::vector<Frame> frames = sites.stack(SiteId{caller});
  frames.insert(frames.begin(), {file, function, text, line, column, is_system, false, indent});
  Site site{.op = *remark != 0 ? Op::kRemark : Op::kCall, .text = remark};
  for (uint32_t i = 0; i < frames.size(); ++i) site.stack.push_back(i);
  return raw(sites.add({std::move(site)}, std::move(frames)));
}

FENCELINE_EXPORT uint32_t* fenceline_python_call_site() { return &fenceline_port.call_site; }

// Ends the run. `kind` is a Diagnostic::Kind.
FENCELINE_EXPORT void fenceline_python_stop(uint8_t kind, const char* what, const char* cause,
                                            uint32_t site) {
  change_side(true);
  Process& process = *Process::current();
  process.stop({.kind = Diagnostic::Kind{kind},
                .what = what,
                .where = process.machine().running(SiteId{site}),
                .cause = cause});
}

// Every schedule loads the kernels that earlier ones have compiled first, in one order. Their sites
// then have the same numbers in all, and each rank can run the others' launches.
FENCELINE_EXPORT void fenceline_python_preload(const char* path) {
  hip::open_code_object(*Process::current(), path);
}

FENCELINE_EXPORT void fenceline_python_note_new_code() {
  const Side inside(true);
  ProcessGroup::current()->has_new_code = true;
}

FENCELINE_EXPORT hipError_t fenceline_python_load(hipModule_t* module, const char* path) {
  hip::Call call("hipModuleLoad");
  return hip::instantiate_module(call, module, hip::open_code_object(call.process, path));
}

FENCELINE_EXPORT void fenceline_python_start_ranks() {
  start_ranks(current_machine()->options().ranks);
}

// For a fork that stands for a new interpreter, which may use HIP whatever its parent has done.
FENCELINE_EXPORT void fenceline_python_start_afresh() {
  Process::current()->was_forked_after_hip = false;
}

FENCELINE_EXPORT void fenceline_python_name_rank(uint32_t rank) {
  current_machine()->registry().rank_names[Process::current()->rank] = rank;
}

// PyTorch counts them without starting HIP.
FENCELINE_EXPORT size_t fenceline_python_count_gpus() {
  const Side inside(true);
  return hip::visible_gpus(*current_machine()).size();
}

}  // namespace fenceline::python
