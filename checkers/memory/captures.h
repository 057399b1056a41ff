// Reports work that missed a capture, and shares memory with the graph that should have had it.
#pragma once

#include "checkers/findings.h"
#include "checkers/region_key.h"
#include "sim/model/observer.h"

namespace fenceline {

class CaptureChecker final : public Observer {
 public:
  explicit CaptureChecker(Findings& findings) : findings_(findings) {}

  void on_activity_started(ActivityId activity, const VectorClock& start) override;
  void on_access(const Access& access) override {
    if (!missed_.empty()) check(access);
  }
  void on_settled(const SettledBatch& batch) override {
    if (!missed_.empty()) Observer::on_settled(batch);
  }
  void on_wave_access(const WaveAccess& access) override {
    if (!missed_.empty()) Observer::on_wave_access(access);
  }
  void on_reads(const Access& first, Repeats repeats) override {
    if (!missed_.empty()) Observer::on_reads(first, repeats);
  }

 private:
  // The ends of stretches of bytes that neither overlap nor touch, by their starts.
  using Stretches = std::map<uint64_t, uint64_t>;
  struct Footprint {
    ActivityId activity{};
    Stretches read;
    Stretches written;
  };

  void check(const Access& access);
  void report(ActivityId escaped, const Access& of_graph);

  Findings& findings_;
  // Of the work that has missed each capture, by region and by the call that sent it.
  std::map<CaptureId, std::map<RegionKey, std::map<SiteId, Footprint>>> missed_;
};

}  // namespace fenceline
