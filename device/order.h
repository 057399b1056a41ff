// The orders, scopes and operations of atomics.
#pragma once

namespace fenceline::device {

enum class Order { kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst };

// kAgent is one GPU. Only kSystem includes another rank.
enum class Scope { kWavefront, kWorkgroup, kAgent, kSystem };

namespace detail {

enum class Update { kAdd, kSub, kAnd, kOr, kXor, kMin, kMax };

}  // namespace detail
}  // namespace fenceline::device
