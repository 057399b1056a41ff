#include "sim/runtime/mpi/collectives.h"

#include <fmt/format.h>

#include <numeric>

#include "sim/runtime/messages/patterns.h"
#include "sim/runtime/mpi/datatypes.h"
#include "sim/runtime/mpi/requests.h"

namespace fenceline::mpi {
namespace {

// The arguments that describe a buffer. With `counts`, each rank's slice has a size and a place of
// its own.
struct Buffer {
  const void* start = nullptr;
  int count = 0;
  MPI_Datatype type = nullptr;
  const int* counts = nullptr;
  const int* places = nullptr;
};

Buffer varying(const void* start, const int* counts, const int* places, MPI_Datatype type) {
  return {start, -1, type, counts, places};
}

// The root of a collective that has none.
constexpr std::nullopt_t kToAll = std::nullopt;

class Collective : public Call {
 public:
  // A call that does not block has a place for its request.
  Collective(std::string_view name, MPI_Comm handle, std::optional<MPI_Request*> request = {})
      : Call(name),
        communicator_(communicator(handle)),
        pattern_{static_cast<uint32_t>(communicator_.rank),
                 static_cast<uint32_t>(communicator_.size())},
        request_(request) {}

  int run(Share share) const {
    return meet(*this, communicator_, std::move(share), request_ ? &*request_ : nullptr);
  }

  int broadcast(const Buffer& both, int root) const {
    return pass(pattern_.broadcast(whole(both), whole(both), root_of(root)), both, both);
  }

  int gather(const Buffer& from, const Buffer& to, std::optional<int> root) const {
    return pass(pattern_.gather(is_in_place(from, root) ? own_slice(to) : whole(from), slices(to),
                                root_of(root)),
                from, to);
  }

  int scatter(const Buffer& from, const Buffer& to, int root) const {
    return pass(pattern_.scatter(slices(from), is_in_place(to, root) ? own_slice(from) : whole(to),
                                 root_of(root)),
                from, to);
  }

  int exchange(const Buffer& from, const Buffer& to) const {
    return pass(pattern_.exchange(slices(is_in_place(from, kToAll) ? to : from), slices(to)), from,
                to);
  }

  // It takes only the first `sources` ranks' values, if that is given.
  int reduce(Buffer from, void* to, MPI_Op operation, std::optional<int> root,
             std::optional<uint32_t> sources = {}) const {
    if (from.start == to && from.count != 0 && (!root || root == communicator_.rank))
      fail("is given one buffer to send from and receive into; pass MPI_IN_PLACE for the first",
           "same-buffer");
    if (is_in_place(from, root)) from.start = to;
    Share share = pattern_.gather(
        whole(from),
        [&](uint32_t /*rank*/) {
          return sources == 0 ? Pattern::Bytes{} : buffer(*this, to, from.count, from.type);
        },
        root_of(root));
    if (sources) share.takes.resize(*sources);
    reduce_with(*this, operation, from.type, share);
    return run(std::move(share));
  }

  int reduce_and_scatter(const void* from, void* to, const std::vector<int>& counts,
                         MPI_Datatype type, MPI_Op operation) const {
    std::vector<int> places(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), places.begin(), 0);
    Share share = pattern_.exchange(
        slices(varying(from == MPI_IN_PLACE ? to : from, counts.data(), places.data(), type)),
        [&](uint32_t /*rank*/) { return buffer(*this, to, counts[pattern_.rank], type); });
    reduce_with(*this, operation, type, share);
    return run(std::move(share));
  }

  const Pattern& pattern() const { return pattern_; }

 private:
  int pass(Share share, const Buffer& from, const Buffer& to) const {
    const auto elements = [&](const Buffer& one, const Buffer& other) {
      const Datatype& type = datatype(*this, (one.start == MPI_IN_PLACE ? other : one).type);
      return Share::Elements{name_of(type.basic), type.number};
    };
    if (!share.gives.empty()) share.given_as = elements(from, to);
    if (!share.takes.empty()) share.taken_as = elements(to, from);
    return run(std::move(share));
  }

  uint32_t root_of(std::optional<int> root) const {
    if (root) require_rank(communicator_, *root);
    return root ? *root : kEveryRank;
  }

  bool is_in_place(const Buffer& one, std::optional<int> root) const {
    return one.start == MPI_IN_PLACE && (!root || root == communicator_.rank);
  }

  Pattern::Whole whole(const Buffer& one) const {
    return [this, one] { return buffer(*this, one.start, one.count, one.type); };
  }

  Pattern::Slices slices(const Buffer& one) const {
    return [this, one](uint32_t rank) {
      if (one.counts && one.places)
        return buffer(*this, one.start, one.counts[rank], one.type, one.places[rank]);
      return buffer(*this, one.start, one.count, one.type, int64_t{one.count} * rank);
    };
  }

  Pattern::Whole own_slice(const Buffer& one) const {
    return std::bind_front(slices(one), pattern_.rank);
  }

  const Communicator& communicator_;
  Pattern pattern_;
  std::optional<MPI_Request*> request_;
};

Request begin_collective(const Call& call, const Share& share) {
  for (const auto* parts : {&share.gives, &share.takes}) {
    for (const Share::Part& part : *parts) {
      if (Background::is_needed(call, part.bytes))
        return Request::in_background_if_needed(call, part.bytes);
    }
  }
  return {};
}

}  // namespace

int meet(const Call& call, const Communicator& communicator, Share share,
         MPI_Request* const* request) {
  const auto rank = static_cast<uint32_t>(communicator.rank);
  Request own = request ? begin_collective(call, share) : Request{};
  share.call = call.name;
  const std::shared_ptr<Meeting> meeting = communicator.context->meetings.next(rank);
  meeting->arrive(call.machine, own.accessor(call), rank, std::move(share));
  const auto is_ready = [meeting, waits = call.waits_where_it_may()](uint32_t one) {
    return waits ? meeting->is_complete() : meeting->can_leave(one);
  };
  call.note_change();
  for (uint32_t other = 0; other < communicator.context->members.size(); ++other) {
    if (is_ready(other)) call.wake(*communicator.context, other);
  }
  own.is_ready = std::bind_front(is_ready, rank);
  own.note = [meeting, rank, name = call.name] {
    return fmt::format("{} is waiting for {} of its communicator{}", name, meeting->absent(),
                       meeting->can_leave(rank) ? "; any collective may wait for all ranks" : "");
  };
  own.finish = [meeting, rank, is_watched = request && !own.background, name = call.name,
                start = call.host.where()](const Call& last, const Accessor& by) {
    if (is_watched && !meeting->has_kept_gifts(rank))
      last.fail(fmt::format("completes an {} whose buffer has been changed since its start", name),
                "buffer-in-use", start);
    meeting->leave(by, rank);
    return kEmptyStatus;
  };
  return request ? give_request(call, std::move(own), *request) : complete(call, std::move(own));
}

void gather_from_all(const Call& call, const Communicator& communicator, const void* own, void* all,
                     uint64_t size) {
  const Pattern pattern{static_cast<uint32_t>(communicator.rank),
                        static_cast<uint32_t>(communicator.size())};
  call.machine.memory().unwritten.overwrite(reinterpret_cast<uintptr_t>(own), size);
  meet(call, communicator,
       pattern.gather([&] { return Pattern::Bytes{{reinterpret_cast<uintptr_t>(own), size}}; },
                      [&](uint32_t rank) {
                        return Pattern::Bytes{
                            {reinterpret_cast<uintptr_t>(all) + rank * size, size}};
                      },
                      kEveryRank));
}

FENCELINE_EXPORT int MPI_Barrier(MPI_Comm ranks) {
  return Collective(__func__, ranks).run({.is_barrier = true});
}

FENCELINE_EXPORT int MPI_Ibarrier(MPI_Comm ranks, MPI_Request* request) {
  return Collective(__func__, ranks, request).run({.is_barrier = true});
}

FENCELINE_EXPORT int MPI_Bcast(void* both, int count, MPI_Datatype type, int root, MPI_Comm ranks) {
  return Collective(__func__, ranks).broadcast({both, count, type}, root);
}

FENCELINE_EXPORT int MPI_Ibcast(void* both, int count, MPI_Datatype type, int root, MPI_Comm ranks,
                                MPI_Request* request) {
  return Collective(__func__, ranks, request).broadcast({both, count, type}, root);
}

FENCELINE_EXPORT int MPI_Gather(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                int count, MPI_Datatype type, int root, MPI_Comm ranks) {
  return Collective(__func__, ranks).gather({from, sent, sent_type}, {to, count, type}, root);
}

FENCELINE_EXPORT int MPI_Gatherv(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                 const int* counts, const int* places, MPI_Datatype type, int root,
                                 MPI_Comm ranks) {
  return Collective(__func__, ranks)
      .gather({from, sent, sent_type}, varying(to, counts, places, type), root);
}

FENCELINE_EXPORT int MPI_Allgather(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                   int count, MPI_Datatype type, MPI_Comm ranks) {
  return Collective(__func__, ranks).gather({from, sent, sent_type}, {to, count, type}, kToAll);
}

FENCELINE_EXPORT int MPI_Iallgather(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                    int count, MPI_Datatype type, MPI_Comm ranks,
                                    MPI_Request* request) {
  return Collective(__func__, ranks, request)
      .gather({from, sent, sent_type}, {to, count, type}, kToAll);
}

FENCELINE_EXPORT int MPI_Allgatherv(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                    const int* counts, const int* places, MPI_Datatype type,
                                    MPI_Comm ranks) {
  return Collective(__func__, ranks)
      .gather({from, sent, sent_type}, varying(to, counts, places, type), kToAll);
}

FENCELINE_EXPORT int MPI_Scatter(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                 int count, MPI_Datatype type, int root, MPI_Comm ranks) {
  return Collective(__func__, ranks).scatter({from, sent, sent_type}, {to, count, type}, root);
}

FENCELINE_EXPORT int MPI_Scatterv(const void* from, const int* sent, const int* sent_places,
                                  MPI_Datatype sent_type, void* to, int count, MPI_Datatype type,
                                  int root, MPI_Comm ranks) {
  return Collective(__func__, ranks)
      .scatter(varying(from, sent, sent_places, sent_type), {to, count, type}, root);
}

FENCELINE_EXPORT int MPI_Alltoall(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                  int count, MPI_Datatype type, MPI_Comm ranks) {
  return Collective(__func__, ranks).exchange({from, sent, sent_type}, {to, count, type});
}

FENCELINE_EXPORT int MPI_Ialltoall(const void* from, int sent, MPI_Datatype sent_type, void* to,
                                   int count, MPI_Datatype type, MPI_Comm ranks,
                                   MPI_Request* request) {
  return Collective(__func__, ranks, request).exchange({from, sent, sent_type}, {to, count, type});
}

FENCELINE_EXPORT int MPI_Alltoallv(const void* from, const int* sent, const int* sent_places,
                                   MPI_Datatype sent_type, void* to, const int* counts,
                                   const int* places, MPI_Datatype type, MPI_Comm ranks) {
  return Collective(__func__, ranks)
      .exchange(varying(from, sent, sent_places, sent_type), varying(to, counts, places, type));
}

FENCELINE_EXPORT int MPI_Reduce(const void* from, void* to, int count, MPI_Datatype type,
                                MPI_Op operation, int root, MPI_Comm ranks) {
  return Collective(__func__, ranks).reduce({from, count, type}, to, operation, root);
}

FENCELINE_EXPORT int MPI_Ireduce(const void* from, void* to, int count, MPI_Datatype type,
                                 MPI_Op operation, int root, MPI_Comm ranks, MPI_Request* request) {
  return Collective(__func__, ranks, request).reduce({from, count, type}, to, operation, root);
}

FENCELINE_EXPORT int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type,
                                   MPI_Op operation, MPI_Comm ranks) {
  return Collective(__func__, ranks).reduce({from, count, type}, to, operation, kToAll);
}

FENCELINE_EXPORT int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type,
                                    MPI_Op operation, MPI_Comm ranks, MPI_Request* request) {
  return Collective(__func__, ranks, request).reduce({from, count, type}, to, operation, kToAll);
}

FENCELINE_EXPORT int MPI_Scan(const void* from, void* to, int count, MPI_Datatype type,
                              MPI_Op operation, MPI_Comm ranks) {
  const Collective call(__func__, ranks);
  return call.reduce({from, count, type}, to, operation, kToAll, call.pattern().rank + 1);
}

FENCELINE_EXPORT int MPI_Exscan(const void* from, void* to, int count, MPI_Datatype type,
                                MPI_Op operation, MPI_Comm ranks) {
  const Collective call(__func__, ranks);
  return call.reduce({from, count, type}, to, operation, kToAll, call.pattern().rank);
}

FENCELINE_EXPORT int MPI_Reduce_scatter(const void* from, void* to, const int* counts,
                                        MPI_Datatype type, MPI_Op operation, MPI_Comm ranks) {
  const Collective call(__func__, ranks);
  call.require(counts != nullptr, "is given no counts");
  return call.reduce_and_scatter(from, to, {counts, counts + call.pattern().ranks}, type,
                                 operation);
}

FENCELINE_EXPORT int MPI_Reduce_scatter_block(const void* from, void* to, int count,
                                              MPI_Datatype type, MPI_Op operation, MPI_Comm ranks) {
  const Collective call(__func__, ranks);
  return call.reduce_and_scatter(from, to, std::vector(call.pattern().ranks, count), type,
                                 operation);
}

}  // namespace fenceline::mpi
