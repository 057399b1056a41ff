#include "sim/compiler/host/library_buffers.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using Position = std::optional<unsigned>;

// One access, by the positions of the function's arguments.
struct BufferArguments {
  StringRef function;
  Position from;
  Position to;
  Position size;
  Position count;  // Of items of that size.
};

constexpr auto kBufferArguments = std::to_array<BufferArguments>({
    // Clang leaves these as calls under -fno-builtin.
    {.function = "memcpy", .from = 1, .to = 0, .size = 2},
    {.function = "mempcpy", .from = 1, .to = 0, .size = 2},
    {.function = "memmove", .from = 1, .to = 0, .size = 2},
    {.function = "bcopy", .from = 0, .to = 1, .size = 2},
    {.function = "memset", .to = 0, .size = 2},
    {.function = "bzero", .to = 0, .size = 1},
    {.function = "explicit_bzero", .to = 0, .size = 1},
    {.function = "memcmp", .from = 0, .size = 2},
    {.function = "memcmp", .from = 1, .size = 2},
    {.function = "bcmp", .from = 0, .size = 2},
    {.function = "bcmp", .from = 1, .size = 2},
    // Files and streams.
    {.function = "fread", .to = 0, .size = 1, .count = 2},
    {.function = "fread_unlocked", .to = 0, .size = 1, .count = 2},
    {.function = "fwrite", .from = 0, .size = 1, .count = 2},
    {.function = "fwrite_unlocked", .from = 0, .size = 1, .count = 2},
    {.function = "read", .to = 1, .size = 2},
    {.function = "write", .from = 1, .size = 2},
    {.function = "pread", .to = 1, .size = 2},
    {.function = "pread64", .to = 1, .size = 2},
    {.function = "pwrite", .from = 1, .size = 2},
    {.function = "pwrite64", .from = 1, .size = 2},
    {.function = "_ZNSi4readEPcl", .to = 1, .size = 2},      // std::istream::read
    {.function = "_ZNSo5writeEPKcl", .from = 1, .size = 2},  // std::ostream::write
    // What _FORTIFY_SOURCE puts in their place.
    {.function = "__memcpy_chk", .from = 1, .to = 0, .size = 2},
    {.function = "__mempcpy_chk", .from = 1, .to = 0, .size = 2},
    {.function = "__memmove_chk", .from = 1, .to = 0, .size = 2},
    {.function = "__memset_chk", .to = 0, .size = 2},
    {.function = "__explicit_bzero_chk", .to = 0, .size = 1},
    {.function = "__fread_chk", .to = 0, .size = 2, .count = 3},
    {.function = "__fread_unlocked_chk", .to = 0, .size = 2, .count = 3},
    {.function = "__read_chk", .to = 1, .size = 2},
    {.function = "__pread_chk", .to = 1, .size = 2},
    {.function = "__pread64_chk", .to = 1, .size = 2},
});

// A program's own function may have the same name, and other parameters.
bool is_call_of(const CallBase& call, const BufferArguments& row) {
  const auto has = [&](Position position, Type::TypeID type) {
    return !position || (*position < call.arg_size() &&
                         call.getArgOperand(*position)->getType()->getTypeID() == type);
  };
  return callee_name(call) == row.function && has(row.from, Type::PointerTyID) &&
         has(row.to, Type::PointerTyID) && has(row.size, Type::IntegerTyID) &&
         has(row.count, Type::IntegerTyID);
}

}  // namespace

std::vector<PlainAccess> library_accesses(CallBase& call) {
  const auto argument = [&](Position position) {
    return position ? call.getArgOperand(*position) : nullptr;
  };
  std::vector<PlainAccess> accesses;
  for (const BufferArguments& row : kBufferArguments) {
    if (!is_call_of(call, row)) continue;
    Builder builder(&call);
    Value* size = to_bits(builder, argument(row.size));
    if (row.count) size = builder.CreateMul(size, to_bits(builder, argument(row.count)));
    accesses.push_back({.from = argument(row.from), .to = argument(row.to), .size = size});
  }
  return accesses;
}

}  // namespace fenceline::compiler
