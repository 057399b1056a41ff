#include <fenceline/kernels/attention.h>

#include "operands.h"

namespace flash_decode_scenario {

using namespace fenceline::scenario;
using fenceline::kernels::FlashDecode;

const Integer kSequences{"sequences", "In the batch", 3, {1, 1 << 10}};
const Integer kKvHeads{"kv-heads", "Heads of the cache", 2, {1, 64}};
const Integer kHeadsPerKv{"heads-per-kv", "Heads that share each of those", 2, {1, 16}};
const Integer kHeadSize{"head-size", "Elements of a head", 19, {1, 1024}};
const Integer kPageSize{"page-size", "Positions in a page", 5, {1, 1024}};
const Integer kPagesPerSequence{"pages-per-sequence", "The most on one rank", 3, {1, 1 << 10}};
const Integer kSplits{"splits", "Parts of a sequence on one rank", 2, {1, 64}};

// Long ones fill several wavefronts, and take a workgroup more than one step.
enum class Sequences { kShort, kLong };
const Choice kLengths{
    "lengths", "Long sequences have 32 times the pages", Sequences::kShort, {"short", "long"}};
enum class Scale { kUsual, kGiven };
const Choice kScale{
    "scale", "Of the scores; a given one is 3/8", Scale::kUsual, {"usual", "given"}};

Setup<FlashDecode, Decoding> from(const Arguments& arguments, const Inputs& inputs) {
  const int pages =
      arguments[kPagesPerSequence] * (arguments[kLengths] == Sequences::kLong ? 32 : 1);
  const fenceline::kernels::Attention attention{
      .sequences = arguments[kSequences],
      .heads = arguments[kKvHeads] * arguments[kHeadsPerKv],
      .kv_heads = arguments[kKvHeads],
      .head_size = arguments[kHeadSize],
      .pages = arguments[kSequences] * pages + 1,
      .page_size = arguments[kPageSize],
      .pages_per_sequence = pages,
      .splits = arguments[kSplits]};
  return {{attention, config_from(arguments)},
          {inputs, attention, arguments[kScale] == Scale::kGiven ? 0.375F : 0}};
}

const Scenario kScenario(plan_scenario<from>(
    "flash-decode", "Attention over a paged cache that is spread across the ranks",
    {&kLengths, &kScale, &kSequences, &kKvHeads, &kHeadsPerKv, &kHeadSize, &kPageSize,
     &kPagesPerSequence, &kSplits}));

}  // namespace flash_decode_scenario
