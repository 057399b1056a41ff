// How far accesses have got through the GPU's caches, as far as one wavefront can be sure.
#pragma once

#include <memory>

#include "sim/model/thread_registry.h"

namespace fenceline {

// Each clock is a set of accesses. Atomics and fences have no meaning here but their instructions.
struct Progress {
  // What happens before a kernel, under the memory model, has got all the way.
  static Progress all_of(const TimeMap& known) { return {known, known, known, known, known}; }

  bool operator==(const Progress&) const = default;
  void join(const Progress& other) {
    for (TimeMap Progress::* clock : kClocks) {
      if (this->*clock != other.*clock) this->*clock = TimeMap::join(other.*clock, this->*clock);
    }
  }

  TimeMap issued;
  TimeMap passed;   // Their wavefront has since come to a barrier or an atomic write.
  TimeMap done;     // An s_waitcnt vmcnt has covered them.
  TimeMap flushed;  // So has a write-back of their L2.
  TimeMap in_lds;   // Those to LDS have been carried out.

  static constexpr std::array kClocks{&Progress::issued, &Progress::passed, &Progress::done,
                                      &Progress::flushed, &Progress::in_lds};
};

struct View {
  static std::shared_ptr<const View> starting_with(const Progress& progress) {
    return std::make_shared<View>(View{progress, progress, std::make_shared<Progress>(progress)});
  }

  Progress now;
  Progress fresh;  // As it was at the latest invalidation of the workgroup's caches.
  std::shared_ptr<const Progress> start;
};

// The accesses of one site by one wavefront, with no synchronisation between them.
struct Issued {
  Stamp stamp;
  SiteId site = kNoSite;
  // When the hardware issues it. That is later if its lanes have run ahead of the others here.
  Time at = 0;
  bool has_passed_wait = false;  // They have run ahead of an atomic read.
  std::shared_ptr<const View> view;
};

}  // namespace fenceline
