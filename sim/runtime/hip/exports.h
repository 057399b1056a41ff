// File descriptors that stand for something of the runtime's.
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>

#include "sim/runtime/hip/call.h"
#include "sim/runtime/processes/group.h"

namespace fenceline::hip {

// Each is an empty file, so that a copy of the descriptor, or one that has come through a socket,
// is known too.
template <class Object>
class Exports {
 public:
  // Stores the descriptor through `out`.
  static Recorded give(Call& call, void* out, Object object) {
    if (!call.require_given({out})) return {call.error};
    const int descriptor = memfd_create("hip", MFD_CLOEXEC);
    if (call.require(descriptor >= 0, "no more files can be opened", hipErrorOutOfMemory))
      call.process.group.state<Exports>().objects_[file_of(descriptor)] = std::move(object);
    return call.give(static_cast<int*>(out), descriptor);
  }

  static bool has(const Call& call, int descriptor) {
    return call.process.group.state<Exports>().objects_.contains(file_of(descriptor));
  }

  // Null after a failure.
  static const Object* find(Call& call, int descriptor) {
    const auto& objects = call.process.group.state<Exports>().objects_;
    const auto found = objects.find(file_of(descriptor));
    return call.require(found != objects.end(),
                        "the descriptor is closed, or stands for something else")
               ? &found->second
               : nullptr;
  }

 private:
  using File = std::pair<dev_t, ino_t>;

  static File file_of(int descriptor) {
    struct stat status{};
    fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
  }

  std::map<File, Object> objects_;
};

}  // namespace fenceline::hip
