// Explains a race between a reader and a writer that do synchronise, but in the wrong round.
#pragma once

#include "checkers/causes/trace.h"

namespace fenceline {

struct RoundMismatch {
  enum class Kind : uint8_t {
    kStaleFlag,         // The wait ended before this round's signal.
    kReusedTooEarly,    // The writer has gone on to the next round without a reply.
    kSignalBeforeData,  // The only signal precedes the write.
    kTooFewArrivals,    // The wait ended on other writers' adds.
    kNotAwaited,        // The write has a flag of its own, which nothing reads.
    kSentByAnother,     // The writer signals too, but the wait has ended on another thread's.
  };

  Kind kind;
  const Step* signal;
  const Step* wait;
};

// Compares how often the reader has waited on a flag with how often the writer has signalled it.
std::optional<RoundMismatch> find_round_mismatch(const Trace& trace, const Moment& read,
                                                 const Moment& write, RegionKey region);

}  // namespace fenceline
