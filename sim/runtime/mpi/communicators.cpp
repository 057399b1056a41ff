#include "sim/runtime/mpi/communicators.h"

#include "sim/runtime/mpi/collectives.h"

namespace fenceline::mpi {
namespace {

using Groups = Handles<MPI_Group, Members>;

Members group_of(const Call& call, MPI_Group handle) {
  return handle == MPI_GROUP_EMPTY ? Members{}
                                   : call.find(call.process.state<Groups>(), handle, "a group");
}

int give_group(const Call& call, MPI_Group* out, const Members& members) {
  call.give(out, members.empty() ? MPI_GROUP_EMPTY : call.process.state<Groups>().add(members));
  return MPI_SUCCESS;
}

int place_in(const Members& members, uint32_t rank) {
  const auto found = std::ranges::find(members, rank);
  return found == members.end() ? MPI_UNDEFINED : static_cast<int>(found - members.begin());
}

Members chosen_from(const Call& call, const Members& members, const int* places, int count) {
  call.require(count >= 0 && (places || count == 0), "is given a null list or a negative count");
  Members chosen;
  for (const int place : std::span(places, count)) {
    call.require(place >= 0 && place < std::ssize(members), "names a rank that the group lacks");
    chosen.push_back(members[place]);
  }
  return chosen;
}

// All members that come with the same number get the same context.
Communicator offspring_of(const Call& call, const Communicator& parent, int64_t number,
                          const Members& members) {
  auto& all = parent.context->offspring;
  const auto entry = all.try_emplace({number, members}, nullptr, members.size()).first;
  auto& [context, absent] = entry->second;
  if (!context) context = std::make_shared<Context>(members);
  Communicator made{context, place_in(members, call.process.rank)};
  if (--absent == 0) all.erase(entry);
  return made;
}

int give_communicator(const Call& call, MPI_Comm* out, Communicator& parent,
                      const Members& members) {
  const int64_t number = parent.creations++;
  const bool is_member = place_in(members, call.process.rank) != MPI_UNDEFINED;
  call.give(out, is_member ? call.own.communicators.add(offspring_of(call, parent, number, members))
                           : MPI_COMM_NULL);
  return MPI_SUCCESS;
}

int split(const Call& call, MPI_Comm handle, int colour, int key, MPI_Comm* out) {
  call.require(colour >= 0 || colour == MPI_UNDEFINED, "is given a negative colour");
  Communicator& parent = call.communicator(handle);
  const std::array own{colour, key, parent.rank};
  std::vector<std::array<int, 3>> all(parent.size());
  gather_from_all(call, parent, own.data(), all.data(), sizeof own);
  std::ranges::sort(all);
  Members members;
  for (const auto& [their_colour, their_key, rank] : all) {
    if (their_colour == colour && colour != MPI_UNDEFINED)
      members.push_back(parent.context->members[rank]);
  }
  return give_communicator(call, out, parent, members);
}

Members subgroup(const Call& call, const Communicator& parent, MPI_Group group) {
  Members members = group_of(call, group);
  for (const uint32_t member : members)
    call.require(place_in(parent.context->members, member) != MPI_UNDEFINED,
                 "is given a group with a rank that the communicator lacks");
  return members;
}

}  // namespace

Communicator duplicate(const Call& call, Communicator& parent) {
  meet(call, parent, {});
  return offspring_of(call, parent, parent.creations++, parent.context->members);
}

FENCELINE_EXPORT int MPI_Comm_rank(MPI_Comm communicator, int* rank) {
  const Call call(__func__, kQuery);
  call.give(rank, call.communicator(communicator).rank);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Comm_size(MPI_Comm communicator, int* size) {
  const Call call(__func__, kQuery);
  call.give(size, call.communicator(communicator).size());
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Comm_dup(MPI_Comm parent, MPI_Comm* made) {
  const Call call(__func__);
  call.give(made, call.own.communicators.add(duplicate(call, call.communicator(parent))));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Comm_split(MPI_Comm parent, int colour, int key, MPI_Comm* made) {
  return split(Call(__func__), parent, colour, key, made);
}

// All ranks are on one node.
FENCELINE_EXPORT int MPI_Comm_split_type(MPI_Comm parent, int type, int key, MPI_Info /*hints*/,
                                         MPI_Comm* made) {
  const Call call(__func__);
  call.require(type == MPI_COMM_TYPE_SHARED || type == MPI_UNDEFINED, "is given an unknown type");
  return split(call, parent, type, key, made);
}

FENCELINE_EXPORT int MPI_Comm_create(MPI_Comm handle, MPI_Group group, MPI_Comm* made) {
  const Call call(__func__);
  Communicator& parent = call.communicator(handle);
  meet(call, parent, {});
  return give_communicator(call, made, parent, subgroup(call, parent, group));
}

FENCELINE_EXPORT int MPI_Comm_create_group(MPI_Comm handle, MPI_Group group, int tag,
                                           MPI_Comm* made) {
  const Call call(__func__);
  Communicator& parent = call.communicator(handle);
  const Members members = subgroup(call, parent, group);
  call.require(tag >= 0, "is given a negative tag");
  call.give(made, MPI_COMM_NULL);
  if (place_in(members, call.process.rank) == MPI_UNDEFINED) return MPI_SUCCESS;
  // A rank may be a call ahead, so each of its calls with a tag and a group has a number of its
  // own.
  const int64_t number = ~(parent.partial_creations[{tag, members}]++ << 32 | tag);
  Communicator own = offspring_of(call, parent, number, members);
  meet(call, own, {});
  call.give(made, call.own.communicators.add(std::move(own)));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Comm_compare(MPI_Comm first, MPI_Comm second, int* result) {
  const Call call(__func__, kQuery);
  const Members& a = call.communicator(first).context->members;
  const Members& b = call.communicator(second).context->members;
  if (a == b) {
    call.give(result, first == second ? MPI_IDENT : MPI_CONGRUENT);
  } else {
    call.give(result, std::ranges::is_permutation(a, b) ? MPI_SIMILAR : MPI_UNEQUAL);
  }
  return MPI_SUCCESS;
}

// It is collective, but no MPI waits in it, and the standard expects none to.
FENCELINE_EXPORT int MPI_Comm_free(MPI_Comm* communicator) {
  const Call call(__func__, kQuery);
  call.free(call.own.communicators, communicator, "a communicator");
  return MPI_SUCCESS;
}

// A misuse is a finding under either handler.
FENCELINE_EXPORT int MPI_Comm_set_errhandler(MPI_Comm communicator, MPI_Errhandler handler) {
  const Call call(__func__, kQuery);
  call.communicator(communicator);
  call.require(handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_RETURN,
               "is given an unknown handler");
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Comm_group(MPI_Comm communicator, MPI_Group* group) {
  const Call call(__func__, kQuery);
  return give_group(call, group, call.communicator(communicator).context->members);
}

FENCELINE_EXPORT int MPI_Group_rank(MPI_Group group, int* rank) {
  const Call call(__func__, kQuery);
  call.give(rank, place_in(group_of(call, group), call.process.rank));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Group_size(MPI_Group group, int* size) {
  const Call call(__func__, kQuery);
  call.give(size, group_of(call, group).size());
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Group_incl(MPI_Group group, int count, const int* ranks, MPI_Group* made) {
  const Call call(__func__, kQuery);
  const Members chosen = chosen_from(call, group_of(call, group), ranks, count);
  call.require(std::set(chosen.begin(), chosen.end()).size() == chosen.size(),
               "names a rank twice");
  return give_group(call, made, chosen);
}

FENCELINE_EXPORT int MPI_Group_excl(MPI_Group group, int count, const int* ranks, MPI_Group* made) {
  const Call call(__func__, kQuery);
  Members members = group_of(call, group);
  for (const uint32_t left_out : chosen_from(call, members, ranks, count))
    std::erase(members, left_out);
  return give_group(call, made, members);
}

FENCELINE_EXPORT int MPI_Group_translate_ranks(MPI_Group from, int count, const int* ranks,
                                               MPI_Group to, int* translated) {
  const Call call(__func__, kQuery);
  const Members target = group_of(call, to);
  for (const uint32_t member : chosen_from(call, group_of(call, from), ranks, count))
    call.give(translated++, place_in(target, member));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Group_free(MPI_Group* group) {
  const Call call(__func__, kQuery);
  if (group && *group == MPI_GROUP_EMPTY) {
    call.give(group, MPI_GROUP_NULL);
  } else {
    call.free(call.process.state<Groups>(), group, "a group");
  }
  return MPI_SUCCESS;
}

}  // namespace fenceline::mpi
