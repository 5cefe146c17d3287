#pragma once

#include "core/exec/Program.h"

#include <map>
#include <memory>
#include <mutex>

namespace quantlens::exec {

class Interpreter;

/// What outlasts a sample, apart from variable tensors.
struct State {
  /// A resource handle is a position in `resources`.
  std::map<std::pair<std::string, std::string>, int32_t> handlesByName;
  std::vector<Tensor> resources;
  std::vector<size_t> functionsCalledOnce;
};

/// What a kernel works out once for an op and shares between all threads, such as packed weights.
struct KernelCache {
  std::once_flag once;
  std::shared_ptr<void> value;
};

/// One execution of one op. The operands' types fit the kernel's signature; their shapes and values
/// are for the kernel to check.
class Call {
public:
  Call(Interpreter &interpreter, const Op &op, KernelCache &cache)
      : interpreter_(interpreter), op_(op), cache_(cache) {}

  const Options &options() const { return op_.options; }
  size_t inputCount() const { return op_.inputs.size(); }
  size_t outputCount() const { return op_.outputs.size(); }

  /// False in a condition if the operand is left out.
  const Tensor &input(size_t index = 0) const;
  std::vector<Tensor> inputs() const;
  const TensorInfo &inputInfo(size_t index = 0) const;
  const TensorInfo &outputInfo(size_t index = 0) const;
  std::span<const TensorInfo> intermediates() const { return op_.intermediates; }
  /// Whether the operand is the same for every sample.
  bool isConstant(size_t index) const;

  /// A result of its declared type, uninitialised.
  Tensor &allocate(ShapeRef shape, size_t index = 0);
  /// Throws an Error if the result is declared with another type.
  void setOutput(Tensor tensor, size_t index = 0);
  Tensor scratch(ElementType type, ShapeRef shape);

  /// Replaces the value of an operand. Throws an Error if that is no variable.
  void updateVariable(size_t index, Tensor tensor);
  State &state();
  /// The function that an option names.
  size_t callee(std::string_view option) const;
  std::vector<Tensor> invoke(size_t function, std::vector<Tensor> arguments);

  /// The op's one `T`, which must be thread-safe.
  template <typename T>
  T &shared() {
    std::call_once(cache_.once, [&] { cache_.value = std::make_shared<T>(); });
    return *static_cast<T *>(cache_.value.get());
  }

  /// The same for a value that `make` works out from what is the same for every sample.
  template <typename Maker>
  const auto &prepared(Maker make) {
    using T = std::invoke_result_t<Maker>;
    std::call_once(cache_.once, [&] { cache_.value = std::shared_ptr<T>(new T(make())); });
    return *static_cast<const T *>(cache_.value.get());
  }

private:
  Interpreter &interpreter_;
  const Op &op_;
  KernelCache &cache_;
};

struct Kernel {
  std::string_view op;
  /// The types of its operands and results, such as "f f f? -> f":
  ///   f  float32      N  float32, int32 or int64    T, t  any real number or bool
  ///   b  bool         B  as N, or bool              r  resource
  ///   P  any integer
  /// Those must not be quantized. These may be, and a kernel reads a missing scale as 0:
  ///   A, a  an activation: int8, uint8 or int16     C, c  int8    U, u  uint8    S, s  int16
  ///   W, w  int8 or uint8; int4 is held as int8
  ///   I, i  any integer: an index or a bias         Q, q  anything
  /// All that have a capital must have the same type.
  /// A "?" marks one that may be left out, and a "*" any number of them.
  std::string_view signature;
  void (*run)(Call &);
  /// It reads or writes what outlasts a sample.
  bool isStateful = false;
};

inline constexpr bool stateful = true;

/// Every kernel, in the order of their ops' names. An op may have several.
std::span<const Kernel> allKernels();

/// The first of the op's kernels whose signature fits. Throws an Error that says why `op` cannot be
/// executed.
const Kernel &selectKernel(const Op &op, const Program &program);

} // namespace quantlens::exec
