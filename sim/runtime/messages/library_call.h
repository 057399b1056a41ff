// What every call of MPI and RCCL has in common. A misuse ends the run.
#pragma once

#include "sim/runtime/handles.h"
#include "sim/runtime/process.h"

namespace fenceline {

class LibraryCall {
 public:
  // A query reads only fixed facts, and so is no scheduling point.
  enum class Kind : bool { kQuery, kWork };

  LibraryCall(std::string_view name, Kind kind);

  // `why` follows the call's name.
  [[noreturn]] void fail(std::string_view why, std::string cause = {}, ThreadAt other = {}) const;
  void require(bool condition, std::string_view why) const {
    if (!condition) fail(why);
  }
  [[noreturn]] void refuse(std::string_view what) const;

  template <class Handle, class Object>
  Object& find(Handles<Handle, Object>& handles, Handle handle, std::string_view what) const {
    Object* found = handles.find(handle);
    if (!found) fail("is given " + std::string(what) + " that is null, freed or never made");
    return *found;
  }

  // Makes the program's handle null.
  template <class Handle, class Object>
  void free(Handles<Handle, Object>& handles, Handle* handle, std::string_view what) const {
    find(handles, handle ? *handle : Handle{}, what);
    handles.remove(*handle);
    give(handle, Handle{});
  }

  // Stores a result through the program's pointer.
  template <class Out, class Value>
  void give(Out* out, const Value& value) const {
    const auto result = static_cast<Out>(value);
    give_bytes(static_cast<void*>(out), static_cast<const void*>(&result), sizeof(Out));
  }
  void give_bytes(void* out, const void* data, size_t size) const;

  // Tells the strategy that this step's order among those of other ranks matters.
  void touch() const;

  std::string_view name;
  Process& process;
  Machine& machine;
  HostThread& host;
  SiteId site;
};

}  // namespace fenceline
