#pragma once

#include "core/ir/Dialects.h"
#include "core/propagation/DeviceTarget.h"
#include "core/propagation/Rules.h"

namespace quantlens::propagation {

/// The types in a region's specs; null where a port is undecided.
llvm::SmallVector<ir::QuantizedType> typesIn(mlir::ArrayAttr specs);

/// Propagation over the kernel regions of one function.
class RegionContext {
public:
  /// A port's spec fills its value's state, as immutable, or else asks for a requantize.
  RegionContext(mlir::func::FuncOp function, const DeviceTarget &target, Trace &trace);

  /// In program order.
  std::vector<ir::quantfork::RegionOp> regions() const { return regions_; }

  /// Applies the constraint of the region's kernel. False if it lacked a type that a neighbour may
  /// yet supply. Warns about a kernel that the target lacks, and throws an Error if a rule fails.
  bool handle(ir::quantfork::RegionOp region);
  /// Handles all regions, and again each whose neighbour changed. `dumps` gets a dump after each.
  void propagate(llvm::raw_ostream *dumps = nullptr);
  /// Writes what each port sees into the specs. No op is inserted.
  void finalize();
  /// One line for each region: `kernel : (t,t,) -> (t,)`, with `_` for an empty port.
  void dump(llvm::raw_ostream &out, mlir::Operation *current = nullptr) const;

private:
  llvm::SmallVector<ir::QuantizedType> typesAt(mlir::Operation *region, bool ofResults) const;

  const DeviceTarget &target_;
  std::vector<ir::quantfork::RegionOp> regions_;
  StateStore store_;
  Rules rules_;
};

} // namespace quantlens::propagation
