quantlens_tablegen(LoweringPasses.td LoweringPasses.h.inc -gen-pass-decls)
add_custom_target(quantlens_lowering_declarations DEPENDS ${QUANTLENS_TABLEGEN_OUTPUT})
add_dependencies(quantlens_passes quantlens_lowering_declarations)

target_sources(quantlens_passes PRIVATE
  CompositeRules.cpp DirectRules.cpp Draft.cpp FakeQuantRules.cpp FoldBatchNorm.cpp
  FoldConstants.cpp FuseActivations.cpp LayerRules.cpp LowerToTfl.cpp ProductRules.cpp Rules.cpp
  SimplifyLayout.cpp TensorLists.cpp Values.cpp)
