// The device library's notes to the checker. On a GPU they are the plain functions that
// device/backend/hip.h defines.
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// Calls the runtime's hook of the same name, with the site first.
Value* notify(BuiltinCall& c) {
  const StringRef event = callee_name(c.call).rsplit('_').second;
  const bool orders = event == "fence" || event == "quiet";
  SmallVector<Value*> arguments{
      c.unit.emit_site(c, orders ? Site{.op = Op::kOrderTransfers, .text = event.str()} : Site{})};
  append_range(arguments, c.call.args());
  return call_hook(c, ("fenceline_on_" + event).str(), c.type(), arguments);
}

// Every remote access reads this table, which never changes and so needs no checks.
Value* heap_base(BuiltinCall& c) {
  return load_own(c, c.type(), c.CreateGEP(c.type(), c[0], c[1]));
}

// It only repeats what the release that follows it means.
Value* already_modelled(BuiltinCall& /*call*/) { return nullptr; }

constexpr auto kLibraryBuiltins = std::to_array<Builtin>({
    {"fenceline_note_transfer", notify},
    {"fenceline_note_fence", notify},
    {"fenceline_note_quiet", notify},
    {"fenceline_note_misuse", notify},
    {"fenceline_note_absence", notify},
    {"fenceline_note_arguments", notify},
    {"fenceline_note_rank", notify},
    {"fenceline_note_ranks", notify},
    {"fenceline_note_peer", notify},
    {"fenceline_note_ambiguity", notify},
    {"fenceline_heap_base", heap_base},
    {"fenceline_write_back", already_modelled},
});

}  // namespace

std::span<const Builtin> library_builtins() { return kLibraryBuiltins; }

}  // namespace fenceline::compiler
