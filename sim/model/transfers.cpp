#include "sim/model/transfers.h"

namespace fenceline {
namespace {

// The entries of Clock::transfers. The first three hold a copy of `before` from a quiet or fence,
// which covers any number of transfers at no further cost. The last is a set of payloads.
constexpr uint64_t completed(DeviceId issuer) { return uint64_t{1} << 32 | raw(issuer); }
constexpr uint64_t fenced(DeviceId issuer) { return uint64_t{2} << 32 | raw(issuer); }
constexpr uint64_t delivered(DeviceId issuer, DeviceId target) {
  return uint64_t{3} << 32 | uint64_t{raw(target)} << 16 | raw(issuer);
}
constexpr uint64_t kPayloads = uint64_t{4} << 32;

constexpr uint64_t key_of(PayloadId payload) { return clock_key::kFirstPayload | raw(payload); }

void cover_earlier(Thread thread, uint64_t entry) {
  TimeMap earlier = release(thread).before;
  VectorClock& clock = thread.state().clock;
  clock.transfers = clock.transfers.with(entry, std::move(earlier));
}

bool covers(const ThreadRegistry& registry, const VectorClock& clock, uint64_t entry,
            const Transfer& transfer) {
  const TimeMap* earlier = clock.transfers.find(entry);
  return earlier && registry.unknown(transfer.issued, *earlier) == 0;
}

}  // namespace

Transfer issue_transfer(Thread thread, DeviceId target, bool signalled) {
  Group& group = thread.group();
  Transfer transfer{thread.stamp(), group.device, target};
  if (signalled) {
    transfer.payload = PayloadId{uint64_t{raw(group.id)} << 32 | group.now++};
    thread.state().payload = transfer.payload;
  }
  return transfer;
}

void fence_transfers(Thread thread) { cover_earlier(thread, fenced(thread.group().device)); }

void complete_transfers(Thread thread, DeviceId issuer) {
  cover_earlier(thread, completed(issuer));
}

PayloadId deliver_into(Releases& heads, Thread thread, Scope scope, DeviceId target) {
  const DeviceId issuer = thread.group().device;
  ThreadState* state = thread.state_if_any();
  const PayloadId payload = state ? std::exchange(state->payload, kNoPayload) : kNoPayload;
  VectorClock implied;
  if (const TimeMap* earlier = thread.clock().transfers.find(fenced(issuer))) {
    implied.transfers = {delivered(issuer, target), *earlier};
  }
  if (payload != kNoPayload) {
    implied.transfers = implied.transfers.with(kPayloads, {key_of(payload), 1});
  }
  heads.add(thread.place(), scope, implied);
  return payload;
}

Releases without_payload(const Releases& heads, PayloadId payload) {
  Releases rest;
  heads.for_each([&](uint64_t instance, VectorClock clock) {
    if (const TimeMap* payloads = clock.transfers.find(kPayloads)) {
      clock.transfers = clock.transfers.without(kPayloads, kPayloads)
                            .with(kPayloads, payloads->without(key_of(payload), key_of(payload)));
    }
    rest.add_to(instance, clock);
  });
  return rest;
}

bool is_complete(const ThreadRegistry& registry, const Transfer& transfer,
                 const VectorClock& clock) {
  return covers(registry, clock, completed(transfer.issuer), transfer);
}

bool has_arrived(const ThreadRegistry& registry, const Transfer& transfer,
                 const VectorClock& clock) {
  const TimeMap* payloads = clock.transfers.find(kPayloads);
  return (payloads && payloads->find(key_of(transfer.payload))) ||
         covers(registry, clock, delivered(transfer.issuer, transfer.target), transfer) ||
         is_complete(registry, transfer, clock);
}

bool is_fenced(const ThreadRegistry& registry, const Transfer& transfer, const VectorClock& clock) {
  return covers(registry, clock, fenced(transfer.issuer), transfer);
}

bool stays_ahead(const Transfer& transfer, Thread thread) {
  const Group& group = thread.group();
  return has_arrived(group.registry, transfer, thread.clock()) ||
         (group.device == transfer.issuer && is_fenced(group.registry, transfer, thread.clock()));
}

}  // namespace fenceline
