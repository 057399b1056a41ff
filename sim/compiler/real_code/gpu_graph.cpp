#include "sim/compiler/real_code/gpu_graph.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace fenceline::compiler {

using namespace llvm;

namespace {

// From "a.h:8:3 @[ b.hip:21:5 ]".
Place place_in(StringRef comment) {
  Place place;
  for (const StringRef frame : split(comment, " @[ ")) {
    const auto [rest, column_text] = frame.rtrim(" ]").rsplit(':');
    uint32_t line = 0;
    uint32_t column = 0;
    if (!to_integer(column_text, column)) return {};
    // A column of 0 is left out.
    if (!to_integer(rest.rsplit(':').second, line)) line = std::exchange(column, 0);
    if (line == 0 && place.empty()) return {};
    if (line != 0) place.emplace_back(line, column);
  }
  return place;
}

uint32_t bytes_of(StringRef mnemonic) {
  const uint32_t each = StringSwitch<uint32_t>(mnemonic)
                            .EndsWith("x4", 16)
                            .EndsWith("b128", 16)
                            .EndsWith("x3", 12)
                            .EndsWith("b96", 12)
                            .EndsWith("x2", 8)
                            .EndsWith("64", 8)
                            .EndsWith("dword", 4)
                            .EndsWith("32", 4)
                            .Default(mnemonic.contains("byte") || mnemonic.contains('8') ? 1 : 2);
  return mnemonic.contains("read2") || mnemonic.contains("write2") ? 2 * each : each;
}

std::optional<uint32_t> count_of(StringRef operands, StringRef counter) {
  StringRef rest = operands.split(counter).second;
  uint32_t count = 0;
  return rest.consumeInteger(10, count) ? std::nullopt : std::optional(count);
}

std::optional<Node> access_of(StringRef mnemonic, StringRef operands) {
  using enum Node::Kind;
  const bool is_flat = mnemonic.starts_with("flat_");
  Node node{
      .bytes = bytes_of(mnemonic),
      .in_global = is_flat || mnemonic.starts_with("global_") || mnemonic.starts_with("buffer_"),
      .in_lds = is_flat || (mnemonic.starts_with("ds_") && !mnemonic.contains("permute") &&
                            !mnemonic.contains("swizzle"))};
  if (!node.in_global && !node.in_lds) return std::nullopt;
  node.kind = mnemonic.contains("_load") || mnemonic.contains("_read")     ? kLoad
              : mnemonic.contains("_store") || mnemonic.contains("_write") ? kStore
                                                                           : kUpdate;
  const auto has = [&](StringRef bit) { return is_contained(split(operands, ' '), bit); };
  node.is_coherent = node.kind == kUpdate || has("sc0") || has("sc1");
  node.nontemporal = has("nt");
  return node;
}

std::optional<Node> node_of(StringRef mnemonic, StringRef operands) {
  using enum Node::Kind;
  if (mnemonic == "s_waitcnt")
    return Node{.kind = kWait,
                .vmcnt = count_of(operands, "vmcnt("),
                .lgkmcnt = count_of(operands, "lgkmcnt(")};
  const Node::Kind kind = StringSwitch<Node::Kind>(mnemonic)
                              .Case("s_barrier", kBarrier)
                              .Case("buffer_wbl2", kWriteBack)
                              .Case("buffer_inv", kInvalidate)
                              .Case("s_swappc_b64", kCall)
                              .Case("s_endpgm", kExit)
                              .Case("s_setpc_b64", kExit)
                              .StartsWith("s_load_", kScalarLoad)
                              .StartsWith("s_buffer_load_", kScalarLoad)
                              .Default(kNothing);
  return kind != kNothing ? Node{.kind = kind} : access_of(mnemonic, operands);
}

class FunctionReader {
 public:
  void read(StringRef line) {
    const auto [code, comment] = line.split(';');
    const auto [word, operands] = getToken(code);
    if (word == ".loc") {
      place_ = place_in(line.drop_until([](char c) { return c == ';'; }).drop_front().trim());
    } else if (word.starts_with(".LBB")) {
      labels_[word.rtrim(':')] = append({});
    } else if (word.starts_with("s_cbranch_") || word == "s_branch") {
      jump(operands.trim(), word == "s_branch");
    } else if (word == "s_add_u32" && operands.contains("(.LBB")) {
      far_target_ = operands.split('(').second.split('-').first;
    } else if (word == "s_setpc_b64" && !far_target_.empty()) {
      jump(std::exchange(far_target_, {}), true);
    } else if (auto node = node_of(word, operands.trim())) {
      node->place = place_;
      append(*node);
      if (node->kind == Node::Kind::kExit) last_.reset();
    }
  }

  Graph finish() {
    for (const auto& [from, label] : jumps_) graph_[from].next.push_back(labels_.lookup(label));
    return std::move(graph_);
  }

 private:
  uint32_t append(Node node) {
    if (last_) graph_[*last_].next.push_back(graph_.size());
    last_ = graph_.size();
    graph_.push_back(std::move(node));
    return graph_.size() - 1;
  }

  void jump(StringRef label, bool always) {
    jumps_.emplace_back(append({}), label);
    if (always) last_.reset();
  }

  Graph graph_{1};
  std::optional<uint32_t> last_ = 0;  // The node that the next one follows.
  Place place_;
  StringRef far_target_;
  StringMap<uint32_t> labels_;
  std::vector<std::pair<uint32_t, StringRef>> jumps_;
};

}  // namespace

StringMap<Graph> gpu_graphs(StringRef assembly) {
  StringMap<Graph> graphs;
  std::optional<FunctionReader> function;
  StringRef symbol;
  for (const StringRef line : split(assembly, '\n')) {
    if (StringRef type = line.trim();
        type.consume_front(".type") && type.consume_back(",@function")) {
      symbol = type.trim();
      function.emplace();
    } else if (function && line.starts_with(".Lfunc_end")) {
      graphs[symbol] = function->finish();
      function.reset();
    } else if (function) {
      function->read(line);
    }
  }
  return graphs;
}

}  // namespace fenceline::compiler
