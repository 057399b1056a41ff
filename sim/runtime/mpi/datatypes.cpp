#include "sim/runtime/mpi/datatypes.h"

#include <fmt/format.h>

#include "sim/runtime/hip/host_buffers.h"

namespace fenceline::mpi {
namespace {

using enum Number;

// These two are in the order of their handles.
constexpr auto kBasicTypes = std::to_array<std::pair<std::string_view, Number>>({
    {"MPI_CHAR", kInt8},
    {"MPI_SIGNED_CHAR", kInt8},
    {"MPI_UNSIGNED_CHAR", kUint8},
    {"MPI_BYTE", kUint8},
    {"MPI_PACKED", kUint8},
    {"MPI_C_BOOL", kUint8},
    {"MPI_CXX_BOOL", kUint8},
    {"MPI_WCHAR", kInt32},
    {"MPI_SHORT", kInt16},
    {"MPI_UNSIGNED_SHORT", kUint16},
    {"MPI_INT", kInt32},
    {"MPI_UNSIGNED", kUint32},
    {"MPI_LONG", kInt64},
    {"MPI_UNSIGNED_LONG", kUint64},
    {"MPI_LONG_LONG", kInt64},
    {"MPI_UNSIGNED_LONG_LONG", kUint64},
    {"MPI_INT8_T", kInt8},
    {"MPI_UINT8_T", kUint8},
    {"MPI_INT16_T", kInt16},
    {"MPI_UINT16_T", kUint16},
    {"MPI_INT32_T", kInt32},
    {"MPI_UINT32_T", kUint32},
    {"MPI_INT64_T", kInt64},
    {"MPI_UINT64_T", kUint64},
    {"MPI_AINT", kInt64},
    {"MPI_OFFSET", kInt64},
    {"MPI_COUNT", kInt64},
    {"MPI_FLOAT", kFloat},
    {"MPI_DOUBLE", kDouble},
    {"MPI_LONG_DOUBLE", kLongDouble},
    {"MPI_C_FLOAT_COMPLEX", kComplexFloat},
    {"MPI_C_DOUBLE_COMPLEX", kComplexDouble},
    {"MPI_2INT", kPlacedInt},
    {"MPI_LONG_INT", kPlacedLong},
    {"MPI_FLOAT_INT", kPlacedFloat},
    {"MPI_DOUBLE_INT", kPlacedDouble},
});
constexpr auto kOperations = std::to_array<std::string_view>(
    {"MPI_SUM", "MPI_PROD", "MPI_MAX", "MPI_MIN", "MPI_LAND", "MPI_LOR", "MPI_LXOR", "MPI_BAND",
     "MPI_BOR", "MPI_BXOR", "MPI_MAXLOC", "MPI_MINLOC", "MPI_REPLACE", "MPI_NO_OP"});

constexpr uint64_t kMostStretches = uint64_t{1} << 24;

struct Datatypes {
  Datatypes() {
    for (const auto& [name, number] : kBasicTypes) {
      const uint64_t size = size_of(number);
      basic.push_back({std::bit_cast<MPI_Datatype>(basic.size() + 1),
                       number,
                       {{0, size}},
                       size,
                       0,
                       static_cast<int64_t>(size),
                       true});
    }
  }

  std::vector<Datatype> basic;
  Handles<MPI_Datatype, Datatype> derived;
  Handles<MPI_Op, MPI_User_function*> operations;
};

Datatypes& datatypes(const Call& call) { return call.process.state<Datatypes>(); }

size_t index_of(const void* predefined) { return reinterpret_cast<uintptr_t>(predefined) - 1; }

void append(const Call& call, std::vector<Stretch>& all, uintptr_t start, int64_t count,
            const Datatype& type) {
  const auto add = [&](Stretch next) {
    if (!all.empty() && all.back().address + all.back().size == next.address) {
      all.back().size += next.size;
    } else if (next.size != 0) {
      all.push_back(next);
    }
    if (all.size() > kMostStretches)
      call.refuse(fmt::format("with data in more than {} pieces", kMostStretches));
  };
  call.require(count >= 0, "is given a negative count");
  if (type.stretches.size() == 1 && std::cmp_equal(type.size, type.extent))
    return add({start + type.stretches.front().address, count * type.size});
  for (int64_t index = 0; index < count && type.size != 0; ++index) {
    for (const Stretch& one : type.stretches)
      add({start + index * type.extent + one.address, one.size});
  }
}

int make_vector(const Call& call, int count, int length, int64_t stride, const Datatype& old,
                MPI_Datatype* out) {
  call.require(count >= 0 && length >= 0, "is given a negative count");
  Datatype made{old.basic, old.number, {}, old.size * count * length};
  for (int64_t block = 0; block < count; ++block)
    append(call, made.stretches, block * stride, length, old);
  if (count != 0 && length != 0) {
    made.lower_bound = old.lower_bound + std::min<int64_t>((count - 1) * stride, 0);
    made.extent = std::abs((count - 1) * stride) + length * old.extent;
  }
  call.give(out, datatypes(call).derived.add(std::move(made)));
  return MPI_SUCCESS;
}

}  // namespace

const Datatype& datatype(const Call& call, MPI_Datatype handle) {
  Datatypes& all = datatypes(call);
  return index_of(handle) < all.basic.size() ? all.basic[index_of(handle)]
                                             : call.find(all.derived, handle, "a datatype");
}

std::vector<Stretch> layout(const Call& call, uintptr_t start, int64_t count, MPI_Datatype handle,
                            int64_t first) {
  const Datatype& type = datatype(call, handle);
  call.require(type.is_committed, "is given a datatype before MPI_Type_commit");
  std::vector<Stretch> all;
  append(call, all, start + first * type.extent, count, type);
  return all;
}

std::vector<Stretch> buffer(const Call& call, const void* start, int64_t count, MPI_Datatype type,
                            int64_t first) {
  std::vector<Stretch> all = layout(call, reinterpret_cast<uintptr_t>(start), count, type, first);
  call.require(start != MPI_IN_PLACE, "is given MPI_IN_PLACE where that is not allowed");
  call.require(start || all.empty(), "is given a null buffer");
  for (const Stretch& one : all)
    hip::check_host_buffer(call.process, call.name, one.address, one.size, "buffer");
  return all;
}

std::string_view name_of(MPI_Datatype basic) { return kBasicTypes[index_of(basic)].first; }

Combination combination(const Call& call, MPI_Op operation, const Datatype& type) {
  call.require(index_of(operation) < kOperations.size(), "needs a predefined operation");
  const auto how = static_cast<Combination>(index_of(operation));
  if (!can_combine(type.number, how))
    call.fail(fmt::format("cannot apply {} to {}", kOperations[index_of(operation)],
                          name_of(type.basic)));
  return how;
}

void reduce_with(const Call& call, MPI_Op operation, MPI_Datatype handle, Share& share) {
  const Datatype& type = datatype(call, handle);
  if (index_of(operation) < kOperations.size()) {
    const Combination how = combination(call, operation, type);
    call.require(how < Combination::kReplace, "is given an operation that only windows have");
    share.terms +=
        fmt::format(" for {} of {}-byte {}", kOperations[index_of(operation)], size_of(type.number),
                    type.number <= kUint64 ? "integers" : "floats");
    share.combine = [number = type.number, how](const Accessor& by, Payload& into, Payload& other) {
      combine(by, number, how, into, other);
    };
    return;
  }
  MPI_User_function* function = call.find(datatypes(call).operations, operation, "an operation");
  if (!std::cmp_equal(type.size, type.extent))
    call.refuse("with an operation of the program's on a datatype with gaps");
  share.terms += " for an operation of the program's";
  // Its result replaces its right operand.
  share.combine = [function, handle, size = type.size](const Accessor& by, Payload& into,
                                                       Payload& other) {
    const std::shared_ptr<Payload> right = other.copy(by);
    int count = static_cast<int>(into.size() / size);
    MPI_Datatype given = handle;
    function(into.data(), right->data(), &count, &given);
    right->write(by, {{{reinterpret_cast<uintptr_t>(into.data()), into.size()}}});
  };
}

FENCELINE_EXPORT int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* made) {
  const Call call(__func__, kQuery);
  return make_vector(call, 1, count, 0, datatype(call, old), made);
}

FENCELINE_EXPORT int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old,
                                     MPI_Datatype* made) {
  const Call call(__func__, kQuery);
  return make_vector(call, count, length, stride * datatype(call, old).extent, datatype(call, old),
                     made);
}

FENCELINE_EXPORT int MPI_Type_create_hvector(int count, int length, MPI_Aint stride,
                                             MPI_Datatype old, MPI_Datatype* made) {
  const Call call(__func__, kQuery);
  return make_vector(call, count, length, stride, datatype(call, old), made);
}

FENCELINE_EXPORT int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lower_bound,
                                             MPI_Aint extent, MPI_Datatype* made) {
  const Call call(__func__, kQuery);
  const Datatype& type = datatype(call, old);
  call.give(made, datatypes(call).derived.add(
                      {type.basic, type.number, type.stretches, type.size, lower_bound, extent}));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Type_commit(MPI_Datatype* type) {
  const Call call(__func__, kQuery);
  if (!datatype(call, type ? *type : nullptr).is_committed)
    datatypes(call).derived.find(*type)->is_committed = true;
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Type_free(MPI_Datatype* type) {
  const Call call(__func__, kQuery);
  call.free(datatypes(call).derived, type, "a datatype");
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Type_size(MPI_Datatype handle, int* size) {
  const Call call(__func__, kQuery);
  const Datatype& type = datatype(call, handle);
  // These two have 4 bytes of padding in 16.
  const bool is_padded = type.number == kPlacedLong || type.number == kPlacedDouble;
  call.give(size, is_padded ? type.size / 4 * 3 : type.size);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint* lower_bound,
                                         MPI_Aint* extent) {
  const Call call(__func__, kQuery);
  call.give(lower_bound, datatype(call, type).lower_bound);
  call.give(extent, datatype(call, type).extent);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Get_address(const void* place, MPI_Aint* address) {
  Call(__func__, kQuery).give(address, reinterpret_cast<MPI_Aint>(place));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT MPI_Aint MPI_Aint_add(MPI_Aint base, MPI_Aint distance) { return base + distance; }
FENCELINE_EXPORT MPI_Aint MPI_Aint_diff(MPI_Aint to, MPI_Aint from) { return to - from; }

FENCELINE_EXPORT int MPI_Op_create(MPI_User_function* function, int /*commutes*/,
                                   MPI_Op* operation) {
  const Call call(__func__, kQuery);
  call.require(function != nullptr, "is given a null function");
  call.give(operation, datatypes(call).operations.add(function));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Op_free(MPI_Op* operation) {
  const Call call(__func__, kQuery);
  call.free(datatypes(call).operations, operation, "an operation");
  return MPI_SUCCESS;
}

}  // namespace fenceline::mpi
