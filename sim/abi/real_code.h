// What the GPU's compiler has made of an access.
#pragma once

#include <cstdint>

namespace fenceline {

// Of a site's reads, or of its writes.
struct RealCode {
  enum class Form : uint8_t { kNotFound, kVector, kScalar };
  // Among the atomics, barriers and waits beside it.
  enum class Place : uint8_t {
    kUnsure,
    kPinned,  // No compiler may move it past them.
    kKept,    // This one has not.
    kOnce,    // It has been taken out of its loop, past the acquires there.
    kEarly,   // It is taken not to change during the kernel, and no acquire affects it.
  };

  bool is_early() const { return place >= Place::kOnce; }

  Form form = Form::kNotFound;
  Place place = Place::kUnsure;
  bool nontemporal = false;
  bool is_whole = false;     // One instruction has all its bytes.
  bool is_repeated = false;  // It is still in its loop, if it is a plain poll.
  // An s_waitcnt covers it before its wavefront's next barrier or signal, or before any store,
  // which may be a flag too. Those that belong to fences do not count, since a run may weaken a
  // fence.
  bool is_awaited = false;
  bool is_awaited_before_stores = false;
  bool is_awaited_at_once = false;  // Any does, before an access that might depend on it.
};

}  // namespace fenceline
