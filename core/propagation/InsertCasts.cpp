#include "core/propagation/InsertCasts.h"

#include "core/ir/Constants.h"

namespace quantlens::propagation {
using namespace mlir;
using ir::QuantizedType;

namespace {

class CastInserter {
public:
  explicit CastInserter(ir::CastSpelling spelling) : spelling_(spelling) {}

  void insert(const State &state) {
    if (ir::constantAttrOf(state.value)) {
      const Port &user = state.ports.front();
      user.op->setOperand(user.index, pairOn(state.value, state.type));
      return;
    }
    Value real = state.value;
    if (!state.isImmutable) {
      real = pairOn(state.value, state.type);
      Value(state.value).replaceAllUsesExcept(real, ir::dequantizedFrom(real).getDefiningOp());
    }
    if (state.onInput) {
      Operation *existing = ir::soleQuantizerOf(state.value);
      OpBuilder builder(existing);
      existing->setOperand(0, ir::createQuantize(builder, spelling_, state.value.getLoc(),
                                                 state.value, state.onInput));
    }
    for (const auto &[operand, type] : state.onOutput)
      operand->set(pairOn(ir::dequantizedFrom(real), type));
    if (!state.onOutput.empty() && real.use_empty())
      real.getDefiningOp()->erase();
  }

private:
  /// The DQ of a Q of `value`, right after its definition.
  Value pairOn(Value value, QuantizedType type) {
    Value &real = pairs_[{value, type}];
    if (!real) {
      OpBuilder builder(value.getContext());
      builder.setInsertionPointAfterValue(value);
      const Value quantized = ir::createQuantize(builder, spelling_, value.getLoc(), value, type);
      real = ir::createDequantize(builder, spelling_, value.getLoc(), quantized);
    }
    return real;
  }

  ir::CastSpelling spelling_;
  DenseMap<std::pair<Value, Type>, Value> pairs_;
};

} // namespace

void insertCasts(const StateStore &store, ir::CastSpelling spelling) {
  CastInserter inserter(spelling);
  for (const State &state : store.states())
    if (state.type)
      inserter.insert(state);
}

} // namespace quantlens::propagation
