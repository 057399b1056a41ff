// The C library's streams make their system calls by themselves, through a table of functions. Once
// there are channels or processes, the runtime puts its own there.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <span>

#include "sim/runtime/io/channels.h"
#include "sim/runtime/io/files.h"

extern "C" {
ssize_t _IO_file_read(FILE* stream, void* data, ssize_t size);
ssize_t _IO_file_write(FILE* stream, const void* data, ssize_t size);
int _IO_file_close(FILE* stream);
}

namespace fenceline {

namespace {

ssize_t read_for_stream(FILE* stream, void* data, ssize_t size) {
  return Channels::find(stream->_fileno)
             ? read(stream->_fileno, data, size)
             : note_file_read(stream->_fileno, _IO_file_read(stream, data, size));
}

ssize_t write_for_stream(FILE* stream, const void* data, ssize_t size) {
  if (!Channels::find(stream->_fileno))
    return note_file_written(stream->_fileno, _IO_file_write(stream, data, size));
  const ssize_t written = std::max<ssize_t>(write(stream->_fileno, data, size), 0);
  if (written < size) stream->_flags |= _IO_ERR_SEEN;
  return written;
}

int close_for_stream(FILE* stream) { return close(stream->_fileno); }

}  // namespace

void route_streams() {
  constexpr size_t kEntries = 21;
  constexpr uintptr_t kPageSize = 4096;
  static bool is_routed = false;
  if (std::exchange(is_routed, true)) return;
  const auto bits = [](auto* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  const std::span table(static_cast<uintptr_t*>(dlsym(RTLD_NEXT, "_IO_file_jumps")), kEntries);
  const uintptr_t first_page = bits(table.data()) / kPageSize * kPageSize;
  mprotect(to_pointer(first_page), bits(table.data()) + table.size_bytes() - first_page,
           PROT_READ | PROT_WRITE);
  std::ranges::replace(table, bits(_IO_file_read), bits(read_for_stream));
  std::ranges::replace(table, bits(_IO_file_write), bits(write_for_stream));
  std::ranges::replace(table, bits(_IO_file_close), bits(close_for_stream));
}

}  // namespace fenceline
