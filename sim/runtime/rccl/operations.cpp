// The collectives, sends and receives.
#include <fmt/format.h>

#include "sim/runtime/messages/patterns.h"
#include "sim/runtime/rccl/communicator.h"

namespace fenceline::rccl {
namespace {

using enum Number;

// These two are in the order of RCCL's enumerations.
constexpr auto kTypes =
    std::to_array<std::pair<std::string_view, Number>>({{"ncclInt8", kInt8},
                                                        {"ncclUint8", kUint8},
                                                        {"ncclInt32", kInt32},
                                                        {"ncclUint32", kUint32},
                                                        {"ncclInt64", kInt64},
                                                        {"ncclUint64", kUint64},
                                                        {"ncclFloat16", kHalf},
                                                        {"ncclFloat32", kFloat},
                                                        {"ncclFloat64", kDouble},
                                                        {"ncclBfloat16", kBfloat},
                                                        {"ncclFp8E4M3", kFp8},
                                                        {"ncclFp8E5M2", kBf8}});
constexpr auto kReductions =
    std::to_array<std::string_view>({"ncclSum", "ncclProd", "ncclMax", "ncclMin", "ncclAvg"});

class StreamCall : public Call {
 public:
  StreamCall(std::string_view name, size_t count, ncclDataType_t type, ncclComm_t handle,
             hipStream_t stream)
      : Call(name),
        pattern{communicator(handle).rank, communicator(handle).clique->size()},
        count_(count),
        type_(type),
        handle_(handle),
        stream_(stream) {
    require(std::cmp_less(std::bit_cast<uint32_t>(type), kTypes.size()),
            "is given an unknown type");
  }

  Pattern::Bytes bytes(const void* start, size_t first, size_t count) const {
    const Stretch stretch{reinterpret_cast<uintptr_t>(start) + first * size_of(number()),
                          count * size_of(number())};
    if (count == 0) return {};
    const Allocation* allocation = machine.memory().address_space.find(stretch.address);
    require(allocation != nullptr, "is given a buffer that is no HIP memory");
    if (!process.context(communicator(handle_).gpu).may_access(*allocation))
      fail(fmt::format("is given a buffer that its communicator's GPU {} cannot use",
                       raw(communicator(handle_).gpu)),
           "no-peer-access");
    return {stretch};
  }

  Pattern::Whole whole(const void* start) const {
    return [this, start] { return bytes(start, 0, count_); };
  }
  Pattern::Slices slices(const void* start) const {
    return [this, start](uint32_t rank) { return bytes(start, rank * count_, count_); };
  }
  Pattern::Slices same(const void* start) const {
    return [this, start](uint32_t /*rank*/) { return bytes(start, 0, count_); };
  }

  uint32_t rank(int given) const {
    if (given < 0 || std::cmp_greater_equal(given, pattern.ranks))
      fail(fmt::format("names rank {}, and its communicator has {}", given, pattern.ranks));
    return given;
  }

  ncclResult_t run(Share share) const {
    share.call = name;
    return submit(*this, handle_, stream_, {std::move(share)});
  }

  ncclResult_t reduce(Share share, ncclRedOp_t operation) const {
    require(std::cmp_less(std::bit_cast<uint32_t>(operation), kReductions.size()),
            "is given an unknown operation");
    share.terms += fmt::format(" for {} of {}", kReductions[operation], kTypes[type_].first);
    const Combination how =
        operation == ncclAvg ? Combination::kSum : static_cast<Combination>(operation);
    share.combine = [type = number(), how](const Accessor& by, Payload& into, Payload& other) {
      combine(by, type, how, into, other);
    };
    // RCCL scales floats before it adds them, so that their sum does not overflow.
    if (operation == ncclAvg)
      (number() <= kUint64 ? share.finish : share.prepare) =
          [type = number(), ranks = pattern.ranks](Payload& values) {
            divide(type, values, ranks);
          };
    return run(std::move(share));
  }

  ncclResult_t pass(Share share, uint32_t sender, uint32_t receiver) const {
    share.call = "ncclSend and ncclRecv";
    return submit(*this, handle_, stream_,
                  {.share = std::move(share), .pair = std::pair(sender, receiver)});
  }

  const Pattern pattern;

 private:
  // MI355X has OCP's 8-bit floats.
  Number number() const {
    const Number given = kTypes[type_].second;
    if (process.image().main_unit().target.starts_with("gfx94") || (given != kFp8 && given != kBf8))
      return given;
    return given == kFp8 ? kOcpFp8 : kOcpBf8;
  }

  size_t count_;
  ncclDataType_t type_;
  ncclComm_t handle_;
  hipStream_t stream_;
};

}  // namespace

FENCELINE_EXPORT ncclResult_t ncclSend(const void* from, size_t count, ncclDataType_t type,
                                       int peer, ncclComm_t communicator, hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.pass({.gives = {{1, call.bytes(from, 0, count)}}}, call.pattern.rank,
                   call.rank(peer));
}

FENCELINE_EXPORT ncclResult_t ncclRecv(void* to, size_t count, ncclDataType_t type, int peer,
                                       ncclComm_t communicator, hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.pass({.takes = {{0, call.bytes(to, 0, count)}}}, call.rank(peer), call.pattern.rank);
}

FENCELINE_EXPORT ncclResult_t ncclBroadcast(const void* from, void* to, size_t count,
                                            ncclDataType_t type, int root, ncclComm_t communicator,
                                            hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.run(call.pattern.broadcast(call.whole(from), call.whole(to), call.rank(root)));
}

FENCELINE_EXPORT ncclResult_t ncclReduce(const void* from, void* to, size_t count,
                                         ncclDataType_t type, ncclRedOp_t operation, int root,
                                         ncclComm_t communicator, hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.reduce(call.pattern.gather(call.whole(from), call.same(to), call.rank(root)),
                     operation);
}

FENCELINE_EXPORT ncclResult_t ncclAllReduce(const void* from, void* to, size_t count,
                                            ncclDataType_t type, ncclRedOp_t operation,
                                            ncclComm_t communicator, hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.reduce(call.pattern.gather(call.whole(from), call.same(to), kEveryRank), operation);
}

FENCELINE_EXPORT ncclResult_t ncclReduceScatter(const void* from, void* to, size_t count,
                                                ncclDataType_t type, ncclRedOp_t operation,
                                                ncclComm_t communicator, hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.reduce(call.pattern.exchange(call.slices(from), call.same(to)), operation);
}

FENCELINE_EXPORT ncclResult_t ncclAllGather(const void* from, void* to, size_t count,
                                            ncclDataType_t type, ncclComm_t communicator,
                                            hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.run(call.pattern.gather(call.whole(from), call.slices(to), kEveryRank));
}

FENCELINE_EXPORT ncclResult_t ncclGather(const void* from, void* to, size_t count,
                                         ncclDataType_t type, int root, ncclComm_t communicator,
                                         hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.run(call.pattern.gather(call.whole(from), call.slices(to), call.rank(root)));
}

FENCELINE_EXPORT ncclResult_t ncclScatter(const void* from, void* to, size_t count,
                                          ncclDataType_t type, int root, ncclComm_t communicator,
                                          hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.run(call.pattern.scatter(call.slices(from), call.whole(to), call.rank(root)));
}

FENCELINE_EXPORT ncclResult_t ncclAllToAll(const void* from, void* to, size_t count,
                                           ncclDataType_t type, ncclComm_t communicator,
                                           hipStream_t stream) {
  const StreamCall call(__func__, count, type, communicator, stream);
  return call.run(call.pattern.exchange(call.slices(from), call.slices(to)));
}

FENCELINE_EXPORT ncclResult_t ncclBcast(void* both, size_t count, ncclDataType_t type, int root,
                                        ncclComm_t communicator, hipStream_t stream) {
  return ncclBroadcast(both, both, count, type, root, communicator, stream);
}

FENCELINE_EXPORT ncclResult_t ncclAllToAllv(const void* from, const size_t* sent,
                                            const size_t* sent_places, void* to,
                                            const size_t* counts, const size_t* places,
                                            ncclDataType_t type, ncclComm_t communicator,
                                            hipStream_t stream) {
  const StreamCall call(__func__, 0, type, communicator, stream);
  call.require(sent && sent_places && counts && places, "is given a null list");
  return call.run(call.pattern.exchange(
      [&](uint32_t rank) { return call.bytes(from, sent_places[rank], sent[rank]); },
      [&](uint32_t rank) { return call.bytes(to, places[rank], counts[rank]); }));
}

}  // namespace fenceline::rccl
