#include "text/read/module_reader.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "text/read/block_labels.h"
#include "text/read/line_cache.h"
#include "text/read/metadata.h"
#include "text/read/op_builder.h"
#include "text/read/op_reader.h"

namespace sf::text {
namespace {

// Real models have 80 to 130.
constexpr size_t kBytesPerOp = 60;

// A region that is open, and the op in it that is being read.
struct Frame {
  BlockId block;
  uint32_t first_block = 0;  // The position of its entry block among those of its op.
  std::string_view default_dialect;
  BlockLabels labels;
  Draft draft;
};

// Whether a token that starts so cannot belong to the op on the line before it.
bool starts_something_new(char c) {
  return c == '%' || c == '}' || c == '"' || (is_letter(c) && c != 'l');
}

class ModuleReader {
 public:
  ModuleReader(Module& module, Source& source, const ParseOptions& options, const Control& control,
               Nesting& nesting)
      : module_(module),
        source_(source),
        depth_limit_(control.limits.nesting_depth),
        reader_(source.text, module, source, control, nesting, options.allow_unregistered_dialects),
        in_(reader_.in),
        values_(module, in_, source.text.size() / kBytesPerOp),
        op_reader_(module, reader_, values_),
        builder_(module, reader_),
        lines_(values_, source.text) {}

  void run() {
    // Room that is never written to costs next to nothing, and growing costs a copy.
    const size_t ops = source_.text.size() / kBytesPerOp;
    module_.ops.items().reserve(ops);
    module_.values.items().reserve(ops * 5 / 4);
    module_.uses.items().reserve(ops * 2);
    source_.sites.items().reserve(ops * 5 / 4);

    push_frame("builtin");
    frame_->block = module_.add_block({}, {}, 0);
    while (depth_ > 1 || !in_.at_end()) {
      reader_.heartbeat.tick();
      const char next = in_.peek();
      if (next == '%') [[likely]] {
        read_op();
      } else if (depth_ > 1) {
        read_in_region(next);
      } else {
        read_at_top(next);
      }
    }
    frame_->labels.resolve(module_);
    values_.check_all_defined();
    reader_.resolve_locations();
    choose_root(frame_->block);
  }

 private:
  void read_at_top(char next) {
    if (next == '#' || next == '!') return reader_.alias_definition();
    if (in_.rest().starts_with("{-#")) return read_metadata(in_, module_.strings, source_);
    read_op();
  }

  void read_in_region(char next) {
    if (next == '^') return read_label();
    if (in_.at_end()) in_.fail_expected("an op or '}'");
    if (next != '}') return read_op();
    in_.advance(1);
    close_region();
    continue_op();
  }

  // A lone module is the root; anything else is put in one.
  void choose_root(BlockId top) {
    const OpId first = module_.blocks[top].first_op;
    if (first && !module_.ops[first].next && module_.ops[first].kind == OpKind::kModule) {
      module_.unlink(first);
      module_.ops[first].parent = {};
      module_.root = first;
      return;
    }
    const SignatureId signature =
        module_.signatures.intern({.kind = OpKind::kModule, .num_regions = 1});
    module_.root = module_.add_op(signature, {}, source_.sites.add({}));
    module_.link_blocks(module_.root, {&top, 1});
  }

  void read_op() {
    Draft& draft = frame_->draft;
    const uint64_t num_results = read_results(draft);
    const char* start = in_.position();
    const Line* line = lines_.find(start);
    if (line != nullptr && repeat(*line, num_results)) [[likely]] {
      return;
    }

    const bool is_new = line == nullptr && lines_.end() != nullptr;
    const uint64_t expanded_before = reader_.expanded_bytes();
    op_reader_.begin(draft, frame_->default_dialect);
    if (op_reader_.resume(draft)) return open_region();
    const char* location_start = in_.end_of_last_token();
    const Line parsed = finish_op();
    if (!is_new) return;
    // A hit would not be counted against the limit on what aliases stand for.
    constexpr uint64_t kMostExpansion = 4096;
    if (in_.end_of_last_token() != lines_.end()) {
      lines_.skip_line();
    } else if (reader_.expanded_bytes() - expanded_before <= kMostExpansion) {
      remember(parsed, in_.offset_of(start), location_start);
    }
  }

  uint64_t read_results(Draft& draft) {
    draft.results.clear();
    if (in_.peek() != '%') return 0;
    uint64_t total = 0;
    do {
      Definition name = values_.read_definition();
      if (in_.accept(':')) [[unlikely]] {
        const int64_t count = in_.integer();
        if (count < 1 || count > INT32_MAX) {
          throw Error(name.offset, in_.name_at(name.offset), " cannot name ", count, " results");
        }
        name.count = static_cast<uint32_t>(count);
      }
      draft.results.push_back(name);
      total += name.count;
      if (in_.accept('=')) [[likely]] {
        return total;
      }
    } while (in_.accept(','));
    in_.fail_expected("'='");
  }

  // Returns false, having changed nothing, if the slow way might do anything else.
  bool repeat(const Line& line, uint64_t num_results) {
    const std::span<const ValueId> operands = lines_.operands();
    for (size_t index = 0; index < operands.size(); ++index) {
      if (module_.values[operands[index]].type != line.operand_types[index]) return false;
    }
    if (num_results != line.num_results || (line.location && lines_.alias() != nullptr) ||
        (!line.dialect.empty() && line.dialect != frame_->default_dialect)) {
      return false;
    }
    const char* start = in_.position();
    in_.move_to(lines_.end());
    if (!starts_something_new(in_.peek())) [[unlikely]] {
      in_.move_to(start);
      return false;
    }
    const LocId location =
        lines_.alias() != nullptr ? reader_.location_alias(lines_.alias()) : line.location;
    const SiteId site = source_.sites.add({in_.offset_of(start + line.site_shift), location});
    place(builder_.add(line.recipe, operands, site));
    return true;
  }

  // For an op that took exactly the line that was scanned.
  void remember(Line line, Offset start, const char* location_start) {
    const Draft& draft = frame_->draft;
    // Without operands or results, an op may go on at a `%` on the next line. Several operands of
    // a reduce stand in another order than they have.
    if ((draft.operands.empty() && draft.result_types.empty()) || !draft.blocks.empty() ||
        !draft.successors.empty() || draft.operands.size() != lines_.operands().size() ||
        (draft.kind == OpKind::kReduce && draft.operands.size() != 2) ||
        !std::ranges::equal(operands_, lines_.operands())) {
      return;
    }
    if (lines_.alias() != nullptr) {
      if (location_start + std::string_view(" loc(").size() != lines_.alias()) return;
      line.location = {};
    }
    line.operand_types = module_.signatures[line.recipe.signature].operands.data();
    line.num_results = draft.result_types.size();
    line.site_shift = draft.offset.bytes - start.bytes;
    if (!draft.has_prefix) line.dialect = frame_->default_dialect;
    lines_.add(line);
  }

  void continue_op() {
    if (op_reader_.resume(frame_->draft)) return open_region();
    finish_op();
  }

  Line finish_op() {
    Draft& draft = frame_->draft;
    const LocId location = reader_.optional_location();
    const Recipe recipe = builder_.recipe_for(draft);
    uint64_t named = 0;
    for (const Definition& name : draft.results) named += name.count;
    if (named != 0 && named != draft.result_types.size()) {
      throw Error(draft.results[0].offset, "these names are for ", named,
                  named == 1 ? " result" : " results", ", but the op has ",
                  draft.result_types.size());
    }

    operands_.clear();
    for (uint32_t index = 0; index < draft.operands.size(); ++index) {
      operands_.push_back(values_.find(draft.operands[index], draft.operand_types[index]));
    }
    const OpId op = builder_.add(recipe, operands_, source_.sites.add({draft.offset, location}));
    builder_.complete(op, draft);
    for (uint32_t index = 0; index < operands_.size(); ++index) {
      if (operands_[index]) continue;
      values_.await(draft.operands[index], draft.operand_types[index],
                    module_.ops[op].operands()[index]);
    }
    if (!draft.successors.empty()) frame_->labels.add_branch(op, draft.successors);
    place(op);
    return {.recipe = recipe, .location = location};
  }

  void place(OpId op) {
    module_.append(frame_->block, op);
    ValueId next = module_.ops[op].first_result;
    for (const Definition& name : frame_->draft.results) {
      values_.define(name, next);
      next.index += name.count;
    }
  }

  void push_frame(std::string_view default_dialect) {
    if (depth_ == frames_.size()) frames_.push_back(std::make_unique<Frame>());
    frame_ = frames_[depth_++].get();
    frame_->default_dialect = default_dialect;
    values_.open_region();
  }

  Draft& owner() const { return frames_[depth_ - 2]->draft; }

  void open_region() {
    if (depth_ > depth_limit_) fail_too_deep(in_.offset(), depth_limit_);
    const Draft& op = frame_->draft;
    in_.expect('{');
    push_frame(op.generic                   ? frame_->default_dialect
               : op.kind == OpKind::kFunc   ? "func"
               : op.kind == OpKind::kModule ? "builtin"
                                            : "");
    frame_->first_block = op.blocks.size();
    const bool has_arguments = !op.arguments.names.empty();
    if (in_.peek() == '^') {
      if (has_arguments) in_.fail_expected("an op, since this block's arguments are already named");
      return;
    }
    const bool needs_block =
        !op.generic && (op.kind == OpKind::kModule || op.kind == OpKind::kFunc);
    if (has_arguments || needs_block || in_.peek() != '}') add_block(op.arguments);
  }

  void close_region() {
    frame_->labels.resolve(module_);
    values_.close_region();
    frame_ = frames_[--depth_ - 1].get();
    ++frame_->draft.num_regions;
  }

  void read_label() {
    frame_->labels.define(op_reader_.label(), owner().blocks.size() - frame_->first_block);
    Arguments& arguments = frame_->draft.arguments;
    arguments.clear();
    if (in_.peek() == '(') op_reader_.arguments(arguments);
    in_.expect(':');
    add_block(arguments);
  }

  void add_block(const Arguments& arguments) {
    const SiteId first_site = arguments.names.empty() ? SiteId() : source_.sites.next_id();
    frame_->block = module_.add_block(arguments.types, first_site, owner().num_regions);
    owner().blocks.push_back(frame_->block);
    const IdRange<ValueId> values = module_.blocks[frame_->block].arguments;
    for (uint32_t index = 0; index < values.size(); ++index) {
      source_.sites.add({arguments.names[index].offset, arguments.locations[index]});
      values_.define(arguments.names[index], values[index]);
    }
  }

  Module& module_;
  Source& source_;
  uint32_t depth_limit_;
  Reader reader_;
  Cursor& in_;
  ValueScope values_;
  OpReader op_reader_;
  OpBuilder builder_;
  LineCache lines_;
  SmallVector<ValueId> operands_;
  std::vector<std::unique_ptr<Frame>> frames_;  // Those past `depth_` wait to be used again.
  uint32_t depth_ = 0;
  Frame* frame_ = nullptr;
};

}  // namespace

Module read_module(const SourceText& text, const ParseOptions& options, const Control& control,
                   Nesting& nesting) {
  const auto source = std::make_shared<Source>();
  static_cast<SourceText&>(*source) = text;
  Module module;
  module.source = source;
  ModuleReader(module, *source, options, control, nesting).run();
  return module;
}

}  // namespace sf::text
