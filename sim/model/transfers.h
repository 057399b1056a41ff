// The SHMEM contract: when a put or get that has been issued may be relied on.
#pragma once

#include "sim/model/synchronize.h"

namespace fenceline {

// Happens-before orders the issue of a transfer, and no more. Its effects are known only through
// a quiet, a fence and a later signal to the same GPU, or the signal of its own put_signal. That
// knowledge then travels with clocks like any other.
struct Transfer {
  Stamp issued;
  DeviceId issuer{};
  DeviceId target{};  // Whose memory is written.
  PayloadId payload = kNoPayload;
};

// With `signalled`, the thread's next atomic write stands for this transfer.
Transfer issue_transfer(Thread thread, DeviceId target, bool signalled);

// These cover the GPU's transfers that were issued before this point of the thread.
void fence_transfers(Thread thread);
void complete_transfers(Thread thread, DeviceId issuer);

// Adds what an atomic write to `target`'s memory implies has arrived there, and returns the
// payload that it stands for.
PayloadId deliver_into(Releases& heads, Thread thread, Scope scope, DeviceId target);
Releases without_payload(const Releases& heads, PayloadId payload);

// Both buffers may be used again.
bool is_complete(const ThreadRegistry& registry, const Transfer& transfer,
                 const VectorClock& clock);
// A put's destination may be used.
bool has_arrived(const ThreadRegistry& registry, const Transfer& transfer,
                 const VectorClock& clock);
// A fence of the issuing GPU has come after it.
bool is_fenced(const ThreadRegistry& registry, const Transfer& transfer, const VectorClock& clock);
// A put or signal that the thread sends now, to the same GPU, cannot overtake it.
bool stays_ahead(const Transfer& transfer, Thread thread);

}  // namespace fenceline
