// Turns what the engine and the runtime have seen for themselves into findings.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

class IncidentChecker final : public Observer {
 public:
  explicit IncidentChecker(Findings& findings) : findings_(findings) {}

  void on_incident(const Incident& incident) override;
  void on_diagnostic(const Diagnostic& diagnostic) override;

 private:
  void report(const LimitReached& limit, const Incident& incident);
  void report(const LockstepHang& hang, const Incident& incident);
  void report(const SharedQueueHang& hang, const Incident& incident);
  void report(const FreedHostBuffer& buffer, const Incident& incident);
  void report(const LdsLoadInFlight& early, const Incident& incident);
  void report(MisalignedCacheBits, const Incident& incident);
  // These return null if the finding is known already.
  Finding* add(Kind kind, const char* role, const ThreadAt& where,
               const std::vector<uint64_t>& return_addresses, std::string_view construct = {});
  Finding* add_hang(Kind kind, const char* role, const ThreadAt& where, const ThreadAt& waiter);

  Findings& findings_;
};

}  // namespace fenceline
