// The rows into which a timeline's marks fall.
#pragma once

#include <fmt/format.h>

#include "checkers/report/diagram.h"

namespace fenceline {

// A host thread, a stream, or a workgroup of a stream's launches. They sort as they are shown.
struct Lane {
  static Lane of(const Mark& mark) {
    const Actor& actor = *mark.what.actor;
    if (actor.kind == ActivityKind::kHostThread || actor.kind == ActivityKind::kMessage)
      return {.index = actor.ordinal};
    const bool in_stream = mark.type == Mark::Type::kStart || mark.type == Mark::Type::kEnd;
    return {actor.gpu, actor.stream, !in_stream, actor.block};
  }

  std::string owner() const { return gpu ? fmt::format("GPU {}", *gpu) : "Host"; }
  std::string name() const {
    if (!gpu) return fmt::format("thread {}", index);
    if (!is_work) return index == 0 ? "null stream" : fmt::format("stream {}", index);
    return block.empty() ? "transfer" : fmt::format("block {}", fmt::join(block, ","));
  }
  bool is_stream() const { return gpu && !is_work; }

  auto operator<=>(const Lane&) const = default;

  std::optional<uint32_t> gpu;
  uint32_t index = 0;  // Of the stream or the host thread.
  bool is_work = false;
  std::vector<uint32_t> block;
};

// "produce", or what a stream does in place of a kernel.
inline std::string work_of(const Actor& actor) {
  switch (actor.kind) {
    case ActivityKind::kKernel: return actor.kernel;
    case ActivityKind::kCopy: return "copy";
    case ActivityKind::kFill: return "memset";
    default: return "stream operation";
  }
}

}  // namespace fenceline
