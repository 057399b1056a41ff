// Reports loads of bytes that nothing has written. Copies carry such bytes along silently.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

// Which bytes of a region have been written. A page that is all one way takes no room.
class WrittenBytes {
 public:
  WrittenBytes() = default;
  WrittenBytes(uint64_t size, bool written) : size_(size), default_(written) {}

  bool all(uint64_t offset, uint64_t size) const;
  void set(uint64_t offset, uint64_t size, bool written);

 private:
  static constexpr uint64_t kPageBytes = 1 << 16;

  struct Page {
    std::vector<uint64_t> bits;  // Empty while `uniform` says it all.
    bool uniform = false;
  };

  uint64_t size_ = 0;
  bool default_ = false;
  std::vector<Page> pages_;
};

class UninitializedChecker final : public Observer {
 public:
  explicit UninitializedChecker(Findings& findings) : findings_(findings) {}

  void on_region_created(const Region& region) override;
  void on_region_destroyed(const Region& region, const Thread* by) override;
  void on_region_escaped(const Region& region, uint64_t offset) override;
  void on_access(const Access& access) override;
  void on_use(const Access& access) override { on_access(access); }

 private:
  void report(const Access& access);
  void copy(const Access& access);

  Findings& findings_;
  std::vector<WrittenBytes> written_;  // By region.
};

}  // namespace fenceline
