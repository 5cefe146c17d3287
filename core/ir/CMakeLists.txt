set(generated)
macro(ir_tablegen input output)
  quantlens_tablegen(${input} ${output} ${ARGN} DEPENDS Dialects.td Interfaces.td)
  list(APPEND generated ${QUANTLENS_TABLEGEN_OUTPUT})
endmacro()
macro(ir_tablegen_pair input stem kind)
  ir_tablegen(${input} ${stem}.h.inc -gen-${kind}-decls ${ARGN})
  ir_tablegen(${input} ${stem}.cpp.inc -gen-${kind}-defs ${ARGN})
endmacro()
ir_tablegen_pair(Dialects.td TflDialect dialect -dialect=tfl)
ir_tablegen_pair(Dialects.td QuantforkDialect dialect -dialect=quantfork)
ir_tablegen_pair(tf/TfTypes.td TfTypeDialect dialect -dialect=tf_type)
ir_tablegen_pair(Dialects.td Attrs attrdef -attrdefs-dialect=tfl)
ir_tablegen_pair(tf/TfTypes.td TfAttrs attrdef -attrdefs-dialect=tf_type)
ir_tablegen_pair(tf/TfTypes.td TfTypes typedef -typedefs-dialect=tf_type)
ir_tablegen_pair(Interfaces.td Interfaces op-interface)
ir_tablegen_pair(Ops.td Ops op)

quantlens_library(ir
  SOURCES BuiltinOp.cpp Casts.cpp CheckLimits.cpp Constants.cpp ContextState.cpp Dialects.cpp OpId.cpp OpTable.cpp
          OpVersion.cpp Signatures.cpp Steps.cpp TensorInfo.cpp TensorTable.cpp Types.cpp
          DeferredData.cpp LastingNames.cpp RuntimeTable.cpp TflSyntax.cpp
          tf/OpRegistry.cpp tf/TfDialect.cpp tf/TfTypes.cpp ${generated}
  PUBLIC quantlens_quant MLIRArithDialect MLIRAsmParser MLIRFuncDialect MLIRIR MLIRQuantDialect)
