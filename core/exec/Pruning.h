#pragma once

#include "core/exec/Program.h"

namespace quantlens::exec {

struct OmittedOp {
  Op op;
  /// "it is a custom op", or "it depends on FlexErf 'gelu/erf'".
  std::string reason;
  /// It could run, but for another omitted op.
  bool isDependent = false;
};

/// It, or an op that it calls, reads or writes a resource variable or a table.
bool touchesResource(const Program &program, const Op &op);

/// Takes out of the first function each op that cannot be executed, and every op and output that
/// depends on one, through state too. Returns them in graph order.
std::vector<OmittedOp> leaveOutUnrunnable(Program &program);

/// "FlexErf 'gelu/erf' cannot be executed: it is a custom op", for each op that is a cause.
std::vector<std::string> describeCauses(const Program &program, llvm::ArrayRef<OmittedOp> omitted);

} // namespace quantlens::exec
