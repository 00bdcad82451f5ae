// Tells the traffic that a kind of parallelism calls for from that of a mistake, and finds the line
// to blame.
#include <algorithm>
#include <optional>
#include <tuple>

#include "analysis/dimensions.h"
#include "analysis/findings.h"
#include "sharding/edit.h"

namespace sf {
namespace {

// One party to a mismatch: a tensor of the step, and the split that it has.
struct Side {
  TensorId tensor;
  Split split;
  int32_t dim = -1;
};

// A part of an axis, on a dimension of this size; 0 stands for any size.
struct AxisPart {
  StringId axis;
  uint32_t dim_size = 0;
};

class Judge {
 public:
  explicit Judge(Evidence& evidence)
      : evidence_(evidence),
        subject_(evidence.subject),
        program_(subject_.program),
        forms_(subject_.forms) {}

  void run() {
    find_splitting_reshapes();
    find_restoring_pins();
    int64_t embedding_bytes = 0;
    for (const Event& event : evidence_.traffic.events) {
      if (is_embedding(event) && event.collective.kind != CollectiveKind::kNone) {
        embedding_bytes = plus(embedding_bytes, event.total_bytes);
      }
    }
    // Splitting the vocabulary is a sound design, until it is most of what the program sends.
    const bool embeddings_are_cheap =
        evidence_.traffic.total_bytes > 0 && embedding_bytes <= evidence_.traffic.total_bytes / 2;
    for (Event& event : evidence_.traffic.events) {
      subject_.heartbeat.tick();
      if (embeddings_are_cheap && is_embedding(event)) event.cause = Cause::kEmbedding;
      if (event.cause == Cause::kProduct && is_weight(event.moved)) {
        event.cause = Cause::kWeight;
      }
      if (event.collective.axes == kNoAxes || blame_split_axis(event)) continue;
      if (!is_expected(event.cause)) judge(event);
    }
  }

 private:
  const Step& step_of(const Event& event) const { return program_.steps[event.step]; }
  int32_t dim_of(TensorId tensor, StringId axis) const {
    return forms_.dim_of(program_.tensors[tensor].form, axis);
  }
  bool is_weight(TensorId tensor) const {
    return program_.tensors[tensor].is_stored && evidence_.traffic.later_uses[tensor].as_weight;
  }
  Dimensions& dimensions() {
    if (!dimensions_) dimensions_.emplace(subject_, evidence_.origins);
    return *dimensions_;
  }
  Side side(TensorId tensor, StringId axis) {
    const int32_t dim = dim_of(tensor, axis);
    return {tensor, {axis, dimensions().of(tensor, static_cast<size_t>(dim))}, dim};
  }

  bool is_embedding(const Event& event) const {
    const OpKind kind = subject_.kind_of(step_of(event));
    if (is_expected(event.cause) || (kind != OpKind::kGather && kind != OpKind::kScatter)) {
      return false;
    }
    const TensorId table = program_.operands(step_of(event))[0];
    const TensorId result = program_.results(step_of(event))[0];
    const bool drops_batch = kind == OpKind::kGather && event.moved != table &&
                             program_.tensors[result].pin &&
                             (subject_.form_of(result).axes &
                              forms_.mask_of(subject_.module.axes[event.collective.axes])) == 0;
    if (drops_batch && event.cause == Cause::kMismatch) return false;
    return subject_.shape_of(table).size() == 2 &&
           (program_.tensors[table].is_stored || program_.tensors[table].is_generated);
  }

  // The tensor of the step from which the event's axis comes.
  TensorId holder_of(const Event& event, StringId axis) const {
    const Step& step = step_of(event);
    if (event.tensor < step.num_operands && dim_of(event.moved, axis) >= 0) return event.moved;
    for (const TensorId tensor : program_.tensors_of(step)) {
      if (dim_of(tensor, axis) >= 0) return tensor;
    }
    return {};
  }

  void report(FindingKind kind, PlaceId place, const Event& event, const Example& example) {
    evidence_.findings.add(kind, place, event.total_bytes, event.runs, example);
  }

  // The annotations that give state back the layout in which it came in.
  void find_restoring_pins() {
    for (const TensorId output : program_.outputs) {
      const StatePair pair = evidence_.state[program_.outputs.position_of(output)];
      const Tensor& leaving = program_.tensors[output];
      if (!pair.input || !leaving.producer || program_.tensors[pair.input].form != leaving.form)
        continue;
      const Tensor& returned =
          program_.tensors[program_.operands(program_.steps[leaving.producer])[0]];
      if (leaving.pin) restoring_pins_[leaving.pin] = true;
      if (returned.pin && pair.is_certain) restoring_pins_[returned.pin] = true;
    }
  }

  // A reshape that cuts an axis in two moves nothing itself. Later ops pay for the parts.
  void find_splitting_reshapes() {
    for (const StepId id : program_.steps.ids()) {
      const Step& step = program_.steps[id];
      if (subject_.kind_of(step) != OpKind::kReshape) continue;
      const TensorId result = program_.results(step)[0];
      const Form& before = subject_.form_of(program_.operands(step)[0]);
      if (!subject_.form_of(result).has_sub_axis || before.has_sub_axis || before.is_uneven())
        continue;
      for_each_sub_axis(program_.tensors[result].form, [&](const AxisPart& part) {
        splitters_.get_or_add(part, id);
        splitters_.get_or_add({part.axis}, id);
      });
    }
  }

  template <typename Visit>
  void for_each_sub_axis(FormId form, Visit visit) const {
    for (size_t dim = 0; forms_[form].has_sub_axis && dim < forms_.shape(form).size(); ++dim) {
      for (const AxisRef& axis : forms_.axes_on(form, dim)) {
        if (axis.is_sub_axis())
          visit(AxisPart{axis.name, static_cast<uint32_t>(forms_.shape(form)[dim])});
      }
    }
  }

  bool blame_split_axis(Event& event) {
    const Step& step = step_of(event);
    const bool is_unavoidable =
        event.cause == Cause::kSum && is_contraction(subject_.kind_of(step)) &&
        std::ranges::none_of(subject_.module.axes[event.collective.axes], &AxisRef::is_sub_axis);
    if (splitters_.empty() || is_unavoidable || event.cause == Cause::kWritten ||
        event.cause == Cause::kNoRule) {
      return false;
    }
    Example example{.collective = event.collective.kind};
    const std::span<const TensorId> tensors = program_.tensors_of(step);
    for (const TensorId tensor : tensors.first(std::min<size_t>(tensors.size(), 8))) {
      for_each_sub_axis(program_.tensors[tensor].form, [&](const AxisPart& part) {
        if (example.step || !mentions_name(subject_.module.axes[event.collective.axes], part.axis))
          return;
        const StepId* splitter = splitters_.find(part);
        if (!splitter) splitter = splitters_.find({part.axis});
        if (splitter)
          example = {.step = *splitter, .collective = event.collective.kind, .axis = part.axis};
      });
    }
    if (!example.step || event.collective.kind == CollectiveKind::kNone) return false;
    const Step& reshape = program_.steps[example.step];
    example.before = program_.tensors[program_.operands(reshape)[0]].form;
    example.after = program_.tensors[program_.results(reshape)[0]].form;
    example.blamed = evidence_.origins.of(program_.operands(reshape)[0], example.axis);
    event.cause = Cause::kReshape;
    report(FindingKind::kReshape, reshape.place, event, example);
    return true;
  }

  void judge(Event& event) {
    const Step& step = step_of(event);
    const StringId axis = axis_at_fault(event);
    const TensorId holder = holder_of(event, axis);
    if (!holder) return;
    Example example{event.step, event.from, event.to, event.collective.kind, axis};
    example.blamed = evidence_.origins.of(holder, axis);
    if (event.cause != Cause::kNoRule && blame_unevenness(event, holder, example)) return;
    switch (event.cause) {
      case Cause::kReshape:
        example.before = program_.tensors[program_.operands(step)[0]].form;
        example.after = program_.tensors[program_.results(step)[0]].form;
        return report(FindingKind::kReshape, step.place, event, example);
      case Cause::kNoRule:
        return report(FindingKind::kNoRule, step.place, event, example);
      case Cause::kAlongDimension:
        example.before = program_.tensors[holder].form;
        return report(FindingKind::kAlongDimension, step.place, event, example);
      default:
        return judge_mismatch(event, holder, example);
    }
  }

  // Of the axes of one gather, the first that no later product would have gathered anyway.
  StringId axis_at_fault(const Event& event) {
    const Axes axes = subject_.module.axes[event.collective.axes];
    for (const AxisRef& axis : axes) {
      if (!is_gathered_anyway(event, axis.name)) return axis.name;
    }
    return axes[0].name;
  }

  bool is_gathered_anyway(const Event& event, StringId axis) {
    const Step& step = step_of(event);
    if (event.collective.kind != CollectiveKind::kAllGather || step.num_results == 0) return false;
    const TensorId result = program_.results(step)[0];
    const bool is_batch = !is_weight(result) && forms_.dim_of(event.from, axis) == 0;
    return !is_batch && (evidence_.traffic.later_uses[result].gathers & forms_.mask_of(axis)) != 0;
  }

  // The first tensor on the way to this one that its axes do not divide.
  TensorId first_uneven(TensorId tensor) {
    if (first_uneven_.size() == 0) {
      for (const TensorId id : program_.tensors.ids()) first_uneven_.add(id);
      for (const Step& step : program_.steps.items()) {
        for (const TensorId operand : program_.operands(step)) {
          if (step.role == Role::kYield || !subject_.form_of(operand).is_uneven()) continue;
          for (const TensorId result : program_.results(step)) {
            first_uneven_[result] = first_uneven_[operand];
          }
          break;
        }
      }
    }
    return first_uneven_[tensor];
  }

  bool blame_unevenness(Event& event, TensorId holder, Example example) {
    const auto is_uneven = [&](FormId form) {
      const int32_t dim = forms_[form].is_uneven() ? forms_.dim_of(form, example.axis) : -1;
      const auto at = static_cast<size_t>(dim);
      return dim >= 0 && forms_.shape(form)[at] % forms_.shards_on(form, at) != 0;
    };
    if (!is_uneven(program_.tensors[holder].form)) return false;
    if (example.blamed && is_uneven(evidence_.stated_form(example.blamed))) {
      event.cause = Cause::kUneven;
      example.before = evidence_.stated_form(example.blamed);
      example.step = {};
      evidence_.findings.add(FindingKind::kUneven, evidence_.line_of(example.blamed),
                             event.total_bytes, 0, example);
      return true;
    }
    // An even split became uneven in some op, which therefore works along that dimension.
    example.step = program_.tensors[first_uneven(holder)].producer;
    if (event.cause != Cause::kMismatch || !example.step) return false;
    const Step& culprit = program_.steps[example.step];
    if (culprit.is_pointwise || culprit.num_operands == 0) return false;
    const TensorId operand = program_.operands(culprit)[0];
    if (dim_of(operand, example.axis) < 0) return false;
    event.cause = Cause::kUneven;
    example.before = program_.tensors[operand].form;
    example.after = program_.tensors[program_.results(culprit)[0]].form;
    const bool reshapes = subject_.kind_of(culprit) == OpKind::kReshape;
    report(reshapes ? FindingKind::kReshape : FindingKind::kAlongDimension, culprit.place, event,
           example);
    return true;
  }

  // A tensor of the step that has the axis on another dimension, or else another axis on this one.
  std::optional<Side> rival_of(const Step& step, const Side& own) {
    const std::span<const TensorId> tensors = program_.tensors_of(step);
    // Results come last, and the bound keeps an op of many operands linear.
    const std::span<const TensorId> nearest = tensors.last(std::min<size_t>(tensors.size(), 8));
    std::optional<Side> on_same_dimension;
    for (size_t position = nearest.size(); position-- > 0;) {
      const TensorId other = nearest[position];
      if (other == own.tensor) continue;
      if (dim_of(other, own.split.axis) >= 0) {
        const Side found = side(other, own.split.axis);
        if (step.is_pointwise ? found.dim != own.dim : found.split != own.split) return found;
      }
      for (size_t dim = 0; !on_same_dimension && dim < subject_.shape_of(other).size(); ++dim) {
        if (dimensions().of(other, dim) != own.split.dimension) continue;
        for (const AxisRef& axis : forms_.axes_on(program_.tensors[other].form, dim)) {
          if (dim_of(own.tensor, axis.name) != own.dim) on_same_dimension = side(other, axis.name);
        }
      }
      if (on_same_dimension && position + 1 == nearest.size() && program_.tensors[other].pin) break;
    }
    return on_same_dimension;
  }

  void judge_mismatch(Event& event, TensorId holder, Example& example) {
    const Step& step = step_of(event);
    const TensorId result = step.num_results > 0 ? program_.results(step)[0] : TensorId();
    const TensorId pin = result ? program_.tensors[result].pin : TensorId();
    const bool gathers = event.collective.kind == CollectiveKind::kAllGather;
    const bool enters_as_weight =
        pin && program_.tensors[pin].stated == Stated::kShardMap && is_weight(pin);
    if (is_gathered_anyway(event, example.axis) || (gathers && enters_as_weight)) {
      event.cause = is_weight(result) ? Cause::kWeight : Cause::kProduct;
      return;
    }
    if (gathers && restoring_pins_.find(pin)) {
      event.cause = Cause::kRestoredState;
      return;
    }

    const Side own = side(holder, example.axis);
    const std::optional<Side> rival = rival_of(step, own);
    if (rival && (rival->tensor == result || !pin))
      return judge_conflict(event, own, *rival, example);
    if (pin) return blame_pin(event, own, example);
    if (rival) return judge_conflict(event, own, *rival, example);
    // The pipeline leaves no part of an axis on an output, and that is not the user's doing.
    if (step.role != Role::kOutput) report(FindingKind::kConflict, step.place, event, example);
  }

  void blame_pin(Event& event, const Side& own, Example& example) {
    const Step& step = step_of(event);
    const PlaceId source = evidence_.line_of(example.blamed);
    if (Finding* known = evidence_.findings.find(FindingKind::kConflict, source)) {
      known->bytes = plus(known->bytes, event.total_bytes);  // The axis should not have been there.
      return;
    }
    const TensorId result = program_.results(step)[0];
    const TensorId pin = program_.tensors[result].pin;
    event.cause = Cause::kReplication;
    example.rival = std::exchange(example.blamed, pin);
    // The gather may be of something small, such as token ids, from which much is made.
    const int64_t held = subject_.form_of(result).bytes;
    const int64_t shards =
        forms_.shards_on(program_.tensors[own.tensor].form, static_cast<size_t>(own.dim));
    const PlaceId line = evidence_.line_of(pin);
    evidence_.findings.add(FindingKind::kReplication, line ? line : step.place,
                           std::max(event.total_bytes, held - held / shards), event.runs, example);
  }

  void judge_conflict(Event& event, Side own, Side rival, Example& example) {
    Dimensions& known = dimensions();
    TensorId suspect = example.blamed;
    TensorId other = evidence_.origins.of(rival.tensor, rival.split.axis);
    if (own.split == rival.split) {
      event.cause = Cause::kAllPairs;
      if (suspect == other) return;
    }
    Support for_suspect = known.support(own.split, rival.split.dimension);
    Support for_other = known.support(rival.split, own.split.dimension);
    if (routes_to_experts(own.split, rival.split) || routes_to_experts(rival.split, own.split)) {
      event.cause = Cause::kExperts;
      return;
    }

    // A constraint before a signature, then the minority, then the later one.
    const auto guilt = [&](TensorId annotation, const Side& at, const Support& support) {
      const bool is_constraint = annotation && !program_.inputs.contains(annotation) &&
                                 !program_.outputs.contains(annotation);
      const bool is_blamed =
          evidence_.findings.find(FindingKind::kConflict, evidence_.line_of(annotation)) != nullptr;
      return std::tuple(is_constraint && support.inputs == 0,
                        is_constraint && !follows_an_input(at.split), -int64_t{support.total()},
                        is_constraint, is_blamed, annotation ? annotation.index : 0);
    };
    if (guilt(other, rival, for_other) > guilt(suspect, own, for_suspect)) {
      std::swap(suspect, other);
      std::swap(own, rival);
      std::swap(for_suspect, for_other);
    }
    if (own.split.axis == rival.split.axis && known.keeps_whole(own.split, rival.split.dimension)) {
      event.cause = Cause::kNeededLayout;
      return;
    }
    event.cause = Cause::kMismatch;
    example.axis = own.split.axis;
    example.blamed = suspect;
    example.rival = other;
    if (!evidence_.line_of(other)) example.seconded_by = for_other.constraint;
    const PlaceId line = evidence_.line_of(suspect);
    if (for_other.others == 0 && for_other.inputs == 0 && is_weight_input(other) &&
        follows_an_input(own.split)) {
      return report(FindingKind::kContest, step_of(event).place, event, example);
    }
    report(FindingKind::kConflict, line ? line : step_of(event).place, event, example);
  }

  bool follows_an_input(Split split) { return dimensions().support(split, {}).inputs > 0; }
  bool is_weight_input(TensorId tensor) const {
    if (!program_.inputs.contains(tensor)) return false;
    const Module& module = subject_.module;
    return module.types[module.types[subject_.form_of(tensor).type].element].kind !=
           TypeKind::kInteger;
  }

  bool routes_to_experts(Split experts, Split tokens) {
    Dimensions& known = dimensions();
    return experts.dimension != tokens.dimension && known.divides_experts(experts) &&
           known.support(experts, {}).inputs + known.support(tokens, {}).inputs >= 2 &&
           known.support(experts, tokens.dimension).inputs == 0;
  }

  Evidence& evidence_;
  Subject& subject_;
  const Program& program_;
  Forms& forms_;
  std::optional<Dimensions> dimensions_;  // Most programs need none.
  Store<TensorId, TensorId> first_uneven_;
  FlatMap<AxisPart, StepId> splitters_;
  FlatMap<TensorId, bool> restoring_pins_;
};

}  // namespace

void find_costly_traffic(Evidence& evidence) { Judge(evidence).run(); }

}  // namespace sf
