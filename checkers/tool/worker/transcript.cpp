#include "checkers/tool/worker/transcript.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

namespace fenceline {
namespace {

constexpr off_t kPieceOfOutput = 1 << 16;

bool are_one_file(int a, int b) {
  struct stat x{};
  struct stat y{};
  return fstat(a, &x) == 0 && fstat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

off_t size_of(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_size : 0;
}

std::string piece_at(int file, off_t offset, off_t size) {
  std::string text(std::min(size, kPieceOfOutput), '\0');
  text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), offset), 0));
  return text;
}

}  // namespace

Transcript::Transcript(bool shown) {
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) {
    streams_.push_back({Descriptor(memfd_create("output", MFD_CLOEXEC)), shown ? standard : -1});
    if (!shown || are_one_file(STDOUT_FILENO, STDERR_FILENO)) break;
  }
}

// A reader that has gone must not end the check.
void Transcript::relay() {
  for (Stream& stream : streams_) {
    const off_t size = stream.shown_on < 0 ? 0 : size_of(stream.file.get());
    if (stream.shown >= size) continue;
    const auto before = std::signal(SIGPIPE, SIG_IGN);
    while (stream.shown < size) {
      const std::string piece = piece_at(stream.file.get(), stream.shown, size - stream.shown);
      const ssize_t written = write(stream.shown_on, piece.data(), piece.size());
      stream.shown = written > 0 ? stream.shown + written : size;
    }
    std::signal(SIGPIPE, before);
  }
}

void Transcript::restart() const {
  for (const Stream& stream : streams_) {
    if (ftruncate(stream.file.get(), 0) == 0) lseek(stream.file.get(), 0, SEEK_SET);
  }
}

std::string Transcript::text() const {
  std::string all;
  for (const Stream& stream : streams_) {
    const off_t size = size_of(stream.file.get());
    const off_t last = std::max(size - kPieceOfOutput, std::min(size, kPieceOfOutput));
    std::string head = piece_at(stream.file.get(), 0, size);
    std::string tail = last < size ? piece_at(stream.file.get(), last, size - last) : "";
    if (last > kPieceOfOutput) {
      head.erase(head.rfind('\n') + 1);
      tail.erase(0, tail.find('\n') + 1);
    }
    all.append(head).append(tail);
    if (!all.empty() && all.back() != '\n') all += '\n';
  }
  return all;
}

}  // namespace fenceline
