// Tells the traffic that a kind of parallelism calls for from that of a mistake, and finds the line
// to blame.
#include <algorithm>
#include <optional>

#include "analysis/dimensions.h"
#include "analysis/findings.h"

namespace sf {
namespace {

// One party to a mismatch: a tensor of the step, and the split that it has.
struct Side {
  TensorId tensor;
  Split split;
  int32_t dim = -1;
};

class Judge {
 public:
  explicit Judge(Evidence& evidence)
      : evidence_(evidence),
        subject_(evidence.subject),
        program_(subject_.program),
        forms_(subject_.forms) {}

  void run() {
    int64_t embedding_bytes = 0;
    for (const Event& event : evidence_.traffic.events) {
      if (is_embedding(event) && event.collective.kind != CollectiveKind::kNone) {
        embedding_bytes = plus(embedding_bytes, event.total_bytes);
      }
    }
    // Splitting the vocabulary is a sound design, until it is most of what the program sends.
    const bool embeddings_are_cheap = embedding_bytes < evidence_.traffic.total_bytes / 5 * 2;
    for (Event& event : evidence_.traffic.events) {
      subject_.heartbeat.tick();
      if (embeddings_are_cheap && is_embedding(event)) event.cause = Cause::kEmbedding;
      if (event.cause == Cause::kProduct && program_.tensors[event.moved].is_stored) {
        event.cause = Cause::kWeight;
      }
      if (!is_expected(event.cause) && event.collective.axes != kNoAxes) judge(event);
    }
  }

 private:
  const Step& step_of(const Event& event) const { return program_.steps[event.step]; }
  int32_t dim_of(TensorId tensor, StringId axis) const {
    return forms_.dim_of(program_.tensors[tensor].form, axis);
  }
  Dimensions& dimensions() {
    if (!dimensions_) dimensions_.emplace(subject_);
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
    evidence_.findings.add(kind, place, event.total_bytes, subject_.runs_of(step_of(event)),
                           example);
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
    const bool is_batch =
        !program_.tensors[result].is_stored && forms_.dim_of(event.from, axis) == 0;
    return !is_batch && (evidence_.traffic.needed_whole[result] & forms_.mask_of(axis)) != 0;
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
    }
    return on_same_dimension;
  }

  void judge_mismatch(Event& event, TensorId holder, Example& example) {
    const Step& step = step_of(event);
    const TensorId result = step.num_results > 0 ? program_.results(step)[0] : TensorId();
    const TensorId pin = result ? program_.tensors[result].pin : TensorId();
    const bool gathers = event.collective.kind == CollectiveKind::kAllGather;
    const bool is_weight = program_.tensors[holder].is_stored;
    if (is_gathered_anyway(event, example.axis) ||
        (gathers && is_weight && pin && program_.tensors[pin].stated == Stated::kShardMap)) {
      event.cause = is_weight ? Cause::kWeight : Cause::kProduct;
      return;
    }
    if (gathers && step.role == Role::kOutput) {
      const TensorId input = evidence_.state[program_.outputs.position_of(result)].input;
      if (input && program_.tensors[input].form == program_.tensors[result].form) {
        event.cause = Cause::kRestoredState;
        return;
      }
    }

    const Side own = side(holder, example.axis);
    const std::optional<Side> rival = rival_of(step, own);
    if (rival && (rival->tensor == result || !pin))
      return judge_conflict(event, own, *rival, example);
    if (pin) {
      event.cause = Cause::kReplication;
      example.rival = std::exchange(example.blamed, pin);
      const PlaceId line = evidence_.line_of(pin);
      return report(FindingKind::kReplication, line ? line : step.place, event, example);
    }
    if (rival) return judge_conflict(event, own, *rival, example);
    // The pipeline leaves no part of an axis on an output, and that is not the user's doing.
    if (step.role != Role::kOutput) report(FindingKind::kConflict, step.place, event, example);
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
    const auto guilt = [&](TensorId annotation, const Support& support) {
      const Stated by = annotation ? program_.tensors[annotation].stated : Stated::kNobody;
      const bool is_constraint = by == Stated::kConstraint || by == Stated::kShardMap;
      return std::tuple(is_constraint && support.inputs == 0, -int64_t{support.total()},
                        is_constraint, annotation ? annotation.index : 0);
    };
    if (guilt(other, for_other) > guilt(suspect, for_suspect)) {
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
    report(FindingKind::kConflict, line ? line : step_of(event).place, event, example);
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
};

}  // namespace

void find_costly_traffic(Evidence& evidence) { Judge(evidence).run(); }

}  // namespace sf
