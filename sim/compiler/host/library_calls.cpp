#include "sim/compiler/host/library_calls.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include <array>

#include "sim/abi/abi.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/twins.h"

namespace fenceline::compiler {
using namespace llvm;

namespace {

bool returns_time(StringRef function) {
  return is_contained(
      {"time", "clock", "MPI_Wtime", "omp_get_wtime", "_ZNSt6chrono3_V212steady_clock3nowEv",
       "_ZNSt6chrono3_V212system_clock3nowEv"},
      function);
}

bool stores_time(const User* user) {
  const auto* call = dyn_cast<CallBase>(user);
  return call && is_contained({"clock_gettime", "gettimeofday"}, callee_name(*call));
}

bool holds_time(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer, 0);
  return isa<AllocaInst>(object) && any_of(object->users(), stores_time);
}

bool is_query(StringRef function) {
  return is_contained(
      {"hipStreamQuery", "hipEventQuery", "MPI_Test", "MPI_Testall", "MPI_Testany", "MPI_Iprobe"},
      function);
}

// Calls that a waiting loop may make: repeating them changes nothing for other threads.
bool only_observes(StringRef function) {
  return is_query(function) ||
         is_contained(
             {"MPI_Win_sync", "ncclCommGetAsyncError", "hipSetDevice", "sched_yield", "nanosleep",
              "usleep", "sleep", "__errno_location", "pthread_mutex_lock", "pthread_mutex_unlock",
              "pthread_mutex_trylock", "fenceline_host_fence", "llvm.x86.sse2.pause"},
             function);
}

// Unlike a work-item, a host thread may share its locals.
bool is_visible(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer, 0);
  return !isa<AllocaInst>(object) || PointerMayBeCaptured(object, true, true);
}

bool starts_with_one_of(StringRef name, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

// No thread of the program can tell that these have been called.
bool only_prints(StringRef function) {
  return is_contained({"printf", "fprintf", "__printf_chk", "__fprintf_chk", "puts", "fputs",
                       "putchar", "putc", "fputc", "fwrite", "fflush", "strlen"},
                      function) ||
         starts_with_one_of(
             function, {"_ZNSo", "_ZStlsI", "_ZSt4endl", "_ZSt5flush", "_ZSt16__ostream_insert",
                        "_ZNKSt5ctype", "_ZNSt9basic_ios"});
}

// The runtime sees all that these read and write, and what else they do is over when they return.
bool is_modelled(StringRef function) {
  return is_contained(
             {"memcpy", "memmove", "memset", "memcmp", "bcmp", "clock_gettime", "gettimeofday",
              "clock_nanosleep", "hipEventRecord", "hipEventSynchronize", "hipStreamSynchronize",
              "hipDeviceSynchronize", "hipGetDevice", "hipGetLastError", "hipPeekAtLastError",
              "omp_test_lock", "malloc", "calloc", "free"},
             function) ||
         starts_with_one_of(function, {"hipMemcpy", "hipMemset", "hipGetError", "pthread_mutex_",
                                       "pthread_spin_", "pthread_rwlock_", "pthread_cond_",
                                       "_ZNSt18condition_variable", "_Zn", "_Zd"});
}

}  // namespace

Role role_on_host(Instruction& instruction) {
  if (const auto access = plain_access(instruction)) {
    // The runtime sees no plain write to ordinary host memory, except to a local that is tracked.
    return {.observes = access->from && is_visible(access->from),
            .acts = access->to && is_visible(access->to),
            .opaque = access->to && !is_private(access->to),
            .tells_time = access->from && holds_time(access->from)};
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return {};
  const StringRef name = callee_name(*call);
  if (name == "fenceline_host_atomic")
    return {.observes = true, .acts = true, .atomic = true, .asks = !call->use_empty()};
  if (returns_time(name)) return {.observes = true, .tells_time = true};
  if (only_observes(name)) return {.observes = true, .asks = is_query(name)};
  if (const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand())) {
    const StringRef text = StringRef(assembly->getAsmString()).trim();
    return {.opaque = !text.empty() && text != "pause"};
  }
  const auto* intrinsic = dyn_cast<IntrinsicInst>(call);
  return {.opaque =
              !intrinsic || (!intrinsic->isAssumeLikeIntrinsic() && intrinsic->mayWriteToMemory())};
}

Role role_in_busy_loop(Instruction& instruction) {
  const StringRef name = callee_name(instruction);
  if (!only_prints(name)) return role_on_host(instruction);
  // std::endl looks into the stream that the insertion before it returns.
  return {.prints = true,
          .forwards = starts_with_one_of(name, {"_ZNSo", "_ZStlsI", "_ZSt16__ostream_insert"})};
}

void mark_instrumented(Function& function) {
  if (function.hasPrefixData() || is_twin(function) ||
      (function.hasLocalLinkage() && !function.hasAddressTaken()))
    return;
  function.setPrefixData(
      ConstantInt::get(Type::getInt64Ty(function.getContext()), abi::kInstrumented));
}

void report_if_unknown(CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (plain_access(call) || !role_in_busy_loop(call).opaque ||
      (callee && !callee->isDeclaration()) || (callee && call.onlyReadsMemory()) ||
      is_modelled(callee_name(call)))
    return;
  Builder builder(&call);
  // To take the address of what is plainly a library's would only make the program slower to load.
  const bool has_address =
      !call.isInlineAsm() &&
      !(callee &&
        (callee->isIntrinsic() ||
         starts_with_one_of(callee->getName(), {"_ZNSt", "_ZNKSt", "_ZSt", "__cxa_", "hip"})));
  mark_own(*call_hook(
      builder, "fenceline_host_call", builder.getVoidTy(),
      {has_address ? call.getCalledOperand() : ConstantPointerNull::get(builder.getPtrTy())}));
}

}  // namespace fenceline::compiler
