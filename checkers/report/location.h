// A line of the program, and who was there.
#pragma once

#include "sim/abi/override.h"
#include "sim/model/events.h"
#include "sim/model/thread_registry.h"

namespace fenceline {

// Who did something.
struct Actor {
  ActivityKind kind = ActivityKind::kHostThread;
  uint32_t gpu = 0;
  uint32_t ordinal = 0;  // Which launch on the GPU, or which host thread, from 0.
  std::string kernel;
  std::vector<uint32_t> block;   // As many coordinates as the launch has dimensions.
  std::vector<uint32_t> thread;  // Both are empty for a launch as a whole.
  uint32_t stream = 0;
  std::optional<uint32_t> rank;  // If the program has several processes.

  // These have a meaning only in their own run.
  ThreadAt origin;
  Time time = 0;  // In its workgroup, or 0 for the moment of the finding.
};

// The roles that decide how a location is merged, suppressed or drawn. Others are only shown.
namespace roles {
constexpr const char* kRead = "read";
constexpr const char* kWrite = "write";
constexpr const char* kPut = "put";
constexpr const char* kGet = "get";
constexpr const char* kSignal = "signal";
constexpr const char* kUpdate = "update";
constexpr const char* kWait = "wait";
constexpr const char* kFence = "fence";
constexpr const char* kBarrier = "barrier";
constexpr const char* kLaunch = "launch";
constexpr const char* kAllocation = "allocation";
}  // namespace roles

struct Location {
  bool is_access() const {
    return role == roles::kRead || role == roles::kWrite || role == roles::kPut ||
           role == roles::kGet;
  }

  std::string role;
  std::vector<Frame> stack;  // Innermost first.
  std::optional<Actor> actor;
  std::string note;
  bool culprit = false;          // Where the chain of synchronisation breaks.
  std::vector<Override> repair;  // The orders and scopes that the link which it is part of lacks.

  // The innermost frame outside system headers, or failing that the innermost. Null without any.
  const Frame* frame() const {
    const auto user = std::ranges::find(stack, false, &Frame::system);
    if (user != stack.end()) return &*user;
    return stack.empty() ? nullptr : &stack.front();
  }
};

}  // namespace fenceline
