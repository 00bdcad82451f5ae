// The types at the end of an op, in their short forms too.
#include "text/read/op_reader.h"

namespace sf::text {

bool OpReader::has_results() const {
  return (draft_->kind == OpKind::kUnknown ? find_foreign_op(draft_->name)->num_results
                                           : info(draft_->kind).num_results) != 0;
}

void OpReader::types(Field field) {
  Draft& draft = *draft_;
  if (field == Field::kOperandTypes) return reader_.types(draft.operand_types);
  if (field == Field::kResultList) return reader_.types(draft.result_types);
  if (field == Field::kResultTypes) return reader_.result_types(draft.result_types);
  const bool may_be_functional = field != Field::kOneType && field != Field::kTupleType;
  if (field == Field::kFunctionType || (may_be_functional && in_.peek() == '(')) {
    return reader_.function_type(draft.operand_types, draft.result_types);
  }
  short_types(field);
}

void OpReader::short_types(Field field) {
  Draft& draft = *draft_;
  const Offset offset = in_.offset();
  TypeId result = reader_.type();
  const Type& type = module_.types[result];
  if (field == Field::kSelectType) {
    if (!in_.accept(',')) {
      in_.fail_expected("',' and the result's type after that of the predicate");
    }
    const TypeId predicate = std::exchange(result, reader_.type());
    draft.operand_types = {predicate, result, result};
  } else if (field == Field::kTupleType) {
    if (type.kind != TypeKind::kTuple) {
      throw Error(offset, "expected a tuple type, but found ", shown(type.spelling));
    }
    draft.operand_types.assign(type.members);
  } else if (field == Field::kComplexType) {
    if (type.kind != TypeKind::kTensor || module_.types[type.element].kind != TypeKind::kComplex) {
      throw Error(offset, "expected a tensor of complex numbers, but found ", shown(type.spelling));
    }
    const TypeId part = module_.types[type.element].element;
    draft.operand_types.resize(2, reader_.tensor_type(type.shape, part, type.encoding));
  } else {
    draft.operand_types.resize(draft.operands.size(), result);
  }
  if (has_results()) draft.result_types.push_back(result);
}

void OpReader::typed_operands(Field field) {
  Draft& draft = *draft_;
  if (field == Field::kPassedOperands && in_.accept('(')) return in_.expect(')');
  if (field == Field::kPassedOperands && in_.peek() != '%') in_.fail_expected("operands or '()'");
  operands();
  if (field == Field::kReturned) dictionary();
  if (draft.operands.empty()) return;
  in_.expect(':');
  reader_.types(draft.operand_types);
  if (field == Field::kPassedOperands) draft.result_types = draft.operand_types;
}

}  // namespace sf::text
