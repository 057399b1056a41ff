// Puts, gets and atomic updates of another rank's window. Each runs at once in the target's
// process.
#include <fmt/format.h>

#include "sim/engine/memory/host_access.h"
#include "sim/runtime/mpi/datatypes.h"
#include "sim/runtime/mpi/windows.h"

namespace fenceline::mpi {
namespace {

class OneSided : public Call {
 public:
  OneSided(std::string_view name, MPI_Win handle, int target, MPI_Aint place, int count,
           MPI_Datatype type)
      : Call(name),
        window_(window_of(*this, handle)),
        target_(target),
        pending_{name, host.where()} {
    if (is_void()) return;
    const Exposure& exposure = window_.reach(*this, target);
    remote_ = layout(*this, exposure.bytes.address + place * exposure.unit, count, type);
    size_ = count * datatype(*this, type).size;
    for (const Stretch& one : remote_) {
      const uint64_t offset = one.address - exposure.bytes.address;
      if (one.size > exposure.bytes.size || offset > exposure.bytes.size - one.size)
        fail(fmt::format("reaches {} bytes at offset {} of rank {}'s window, which has {}",
                         one.size, static_cast<int64_t>(offset), target, exposure.bytes.size),
             "past-end");
    }
  }

  bool is_void() const { return target_ == MPI_PROC_NULL; }

  std::shared_ptr<Payload> read_origin(const void* from, int count, MPI_Datatype type) {
    const std::vector<Stretch> bytes = origin(from, count, type);
    std::shared_ptr<Payload> data = Payload::read(machine, origin_accessor(), bytes);
    if (!Background::is_needed(*this, bytes)) pending_.sources.emplace_back(data, bytes);
    return data;
  }

  void put(std::shared_ptr<Payload> data) {
    pending_.at_target = std::make_unique<Background>(*this);
    at_target([data = std::move(data), by = pending_.at_target->accessor(), bytes = remote_] {
      data->write(by, bytes);
    });
    note_change();
  }

  void get(void* to, int count, MPI_Datatype type) {
    pending_.destination = origin(to, count, type);
    if (!pending_.at_origin) pending_.at_origin = std::make_unique<Background>(*this);
    const auto result = std::make_shared<std::shared_ptr<Payload>>();
    at_target([result, owner = &machine, by = origin_accessor(), bytes = remote_] {
      *result = Payload::read(*owner, by, bytes);
    });
    pending_.result = *result;
  }

  // `change` is given the old values, and leaves the new ones there. Without it, they are only
  // read.
  void update(const Datatype& type, void* old,
              const std::function<void(const Accessor&, Payload&)>& change) {
    const uint64_t size = size_of(type.number);
    if (size > kWordBytes) refuse("on elements of more than 8 bytes");
    if (old) pending_.destination = origin(old, 1, type.basic);
    const auto before = pending_.result = std::make_shared<Payload>(machine, size_);
    const Accessor by{host.thread(), atomic_site(size, change ? Op::kRmw : Op::kLoad),
                      &host.poller};
    std::shared_ptr<Payload> values = before;
    if (change) {
      at_target([before, bytes = remote_] {
        std::byte* next = before->data();
        for (const Stretch& one : bytes)
          next = std::copy_n(static_cast<std::byte*>(to_pointer(one.address)), one.size, next);
      });
      change(by, *(values = before->copy(by)));
    }
    // One that fetches and changes nothing is a poll, which the host thread makes itself.
    if (!old || std::memcmp(before->data(), values->data(), size_) != 0) {
      std::unique_ptr<Background>& maker = old ? pending_.at_origin : pending_.at_target;
      if (!maker) maker = std::make_unique<Background>(*this);
      note_change();
      return exchange({maker->accessor().thread, by.site, by.poller}, values, size);
    }
    exchange(by, values, size);
  }

  int end() {
    window_.pending[target_].push_back(std::move(pending_));
    return MPI_SUCCESS;
  }

 private:
  std::vector<Stretch> origin(const void* start, int count, MPI_Datatype type) {
    std::vector<Stretch> bytes = buffer(*this, start, count, type);
    require(count * datatype(*this, type).size == size_,
            "is given sizes for the origin and the target that differ");
    if (!pending_.at_origin && Background::is_needed(*this, bytes))
      pending_.at_origin = std::make_unique<Background>(*this);
    return bytes;
  }

  Accessor origin_accessor() const {
    return pending_.at_origin ? pending_.at_origin->accessor() : host.accessor(site);
  }

  void at_target(std::function<void()> work) const {
    world.ranks[window_.ranks.context->members[target_]].process->visit(std::move(work));
  }

  SiteId atomic_site(uint64_t size, Op op) const {
    using Sites = std::map<std::tuple<SiteId, uint64_t, Op>, SiteId>;
    SiteId& id = process.state<Sites>()[{site, size, op}];
    if (id == kNoSite)
      id = process.image().sites.add_at(site,
                                        {.op = op,
                                         .order = op == Op::kRmw ? Order::kAcqRel : Order::kAcquire,
                                         .size = static_cast<uint8_t>(size)});
    return id;
  }

  // Makes the atomic at the accessor's site on each element, and leaves what it read in `values`.
  // An exchange takes the latest value, which is the one that the new one was computed from.
  void exchange(const Accessor& by, const std::shared_ptr<Payload>& values, uint64_t size) const {
    at_target([=, owner = &machine, bytes = remote_] {
      Memory& memory = owner->memory();
      std::byte* next = values->data();
      for (const Stretch& one : bytes) {
        for (uintptr_t address = one.address; address < one.address + one.size; address += size) {
          uint64_t value = 0;
          std::memcpy(&value, next, size);
          Allocation* allocation = locate_on_host(*owner, by, address, size, true);
          SharedLoad shared;
          ThreadTaints taints;
          value = memory.atomic(
              by, allocation ? *allocation : memory.address_space.host_memory(address), address,
              {value, 0, memory.unwritten.tracks ? &taints : nullptr}, shared);
          std::memcpy(std::exchange(next, next + size), &value, size);
          ++by.thread.group().now;
        }
      }
    });
  }

  Window& window_;
  int target_;
  std::vector<Stretch> remote_;
  uint64_t size_ = 0;
  Pending pending_;
};

int accumulate(OneSided& call, const void* from, int count, MPI_Datatype handle, MPI_Op operation,
               void* old) {
  if (call.is_void()) return MPI_SUCCESS;
  const Datatype& type = datatype(call, handle);
  const Combination how = combination(call, operation, type);
  if (how == Combination::kKeep) {
    call.update(type, old, nullptr);
  } else {
    const std::shared_ptr<Payload> operands = call.read_origin(from, count, handle);
    call.update(type, old, [&](const Accessor& by, Payload& values) {
      combine(by, type.number, how, values, *operands);
    });
  }
  return call.end();
}

}  // namespace

FENCELINE_EXPORT int MPI_Put(const void* from, int count, MPI_Datatype type, int target,
                             MPI_Aint place, int target_count, MPI_Datatype target_type,
                             MPI_Win window) {
  OneSided call(__func__, window, target, place, target_count, target_type);
  if (call.is_void()) return MPI_SUCCESS;
  call.put(call.read_origin(from, count, type));
  return call.end();
}

FENCELINE_EXPORT int MPI_Get(void* to, int count, MPI_Datatype type, int target, MPI_Aint place,
                             int target_count, MPI_Datatype target_type, MPI_Win window) {
  OneSided call(__func__, window, target, place, target_count, target_type);
  if (call.is_void()) return MPI_SUCCESS;
  call.get(to, count, type);
  return call.end();
}

FENCELINE_EXPORT int MPI_Accumulate(const void* from, int count, MPI_Datatype type, int target,
                                    MPI_Aint place, int target_count, MPI_Datatype target_type,
                                    MPI_Op operation, MPI_Win window) {
  OneSided call(__func__, window, target, place, target_count, target_type);
  return accumulate(call, from, count, type, operation, nullptr);
}

FENCELINE_EXPORT int MPI_Fetch_and_op(const void* from, void* old, MPI_Datatype type, int target,
                                      MPI_Aint place, MPI_Op operation, MPI_Win window) {
  OneSided call(__func__, window, target, place, 1, type);
  return accumulate(call, from, 1, type, operation, old);
}

FENCELINE_EXPORT int MPI_Compare_and_swap(const void* from, const void* compare, void* old,
                                          MPI_Datatype type, int target, MPI_Aint place,
                                          MPI_Win window) {
  OneSided call(__func__, window, target, place, 1, type);
  if (call.is_void()) return MPI_SUCCESS;
  const std::shared_ptr<Payload> expected = call.read_origin(compare, 1, type);
  const std::shared_ptr<Payload> desired = call.read_origin(from, 1, type);
  call.update(datatype(call, type), old, [&](const Accessor& /*by*/, Payload& value) {
    if (std::memcmp(value.data(), expected->data(), value.size()) == 0)
      std::memcpy(value.data(), desired->data(), value.size());
  });
  return call.end();
}

}  // namespace fenceline::mpi
