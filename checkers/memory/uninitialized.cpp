#include "checkers/memory/uninitialized.h"

#include <fmt/format.h>

namespace fenceline {
namespace {

// In the order of abi::Use.
constexpr std::array kUseWords{"steers a branch", "makes an address", "goes to an atomic",
                               "goes to a HIP call or a library",
                               "goes into a result that is stored to global memory"};

}  // namespace

// A finding is known by where the value came from, so all its uses are one bug.
void UninitializedChecker::on_unwritten_use(const UnwrittenUse& use) {
  if (Finding* finding = findings_.add(Kind::kUninitialized, use.source.where.site))
    explain(use, *finding);
  if (use.use != abi::Use::kStore && use.use != abi::Use::kCall) findings_.derail();
}

void UninitializedChecker::explain(const UnwrittenUse& use, Finding& finding) const {
  const UnwrittenSource& source = use.source;
  const char* role = roles::kRead;
  std::string what;
  switch (source.kind) {
    case UnwrittenSource::Kind::kMemory:
      finding.cause = "never-written";
      what =
          "nothing has written " +
          (source.size == 0 ? "part of " + findings_.describe(source.region)
                            : findings_.describe(source.region, static_cast<int64_t>(source.offset),
                                                 source.size));
      finding.fixes = {
          source.region.kind == RegionKind::kShared
              ? "write it first; LDS holds whatever an earlier workgroup left"
              : "write or hipMemset it first; new memory holds whatever it held before"};
      break;
    case UnwrittenSource::Kind::kLocal:
      finding.cause = "unset-local";
      role = "declared";
      what = fmt::format("the local variable at {} has not been set",
                         findings_.line_of(source.where.site));
      finding.fixes = {"give it a value where it is declared"};
      break;
    case UnwrittenSource::Kind::kInactiveLane:
      finding.cause = "inactive-lane";
      role = "shuffle";
      what = "a shuffle reads a lane that is not active";
      finding.fixes = {
          "let that lane take part with a neutral value, or discard what is read from it"};
      break;
    case UnwrittenSource::Kind::kLoadInFlight:
      finding.cause = "missing-waitcnt";
      what = "a load in assembly may not have arrived";
      finding.fixes = {
          "put s_waitcnt vmcnt(0) in the load's own asm statement, or give the statement that"
          " waits the result as a \"+v\" operand"};
  }
  finding.message = fmt::format("an uninitialised value {}: {}", kUseWords[raw(use.use)], what);
  finding.locations = {findings_.at(role, source.where), findings_.at("use", use.where)};
  findings_.add_allocation(finding, source.region);
}

}  // namespace fenceline
