#include "core/exec/Kernel.h"
#include "core/exec/Quantization.h"
#include "core/exec/kernels/Families.h"
#include "core/support/CancelPoint.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace quantlens::exec {
namespace {

/// What a letter of a signature stands for.
struct Letter {
  std::string_view wanted;
  bool (*fits)(ElementType);
  bool mayBeQuantized = false;
};

template <ElementType... Types>
bool isOneOf(ElementType type) {
  return ((type == Types) || ...);
}

bool isInteger(ElementType type) {
  return isConvertible(type) && !isFloat(type) && type != ElementType::Bool;
}

bool isHeld(ElementType type) {
  return isConvertible(type) || type == ElementType::Resource;
}

Letter meaningOf(char letter) {
  using enum ElementType;
  if (letter == 'B')
    return {"float32, int32, int64 or bool", isOneOf<Float32, Int32, Int64, Bool>};
  switch (llvm::toLower(letter)) {
  case 'f': return {"float32", isOneOf<Float32>};
  case 'b': return {"bool", isOneOf<Bool>};
  case 'r': return {"a resource", isOneOf<Resource>};
  case 'n': return {"float32, int32 or int64", isOneOf<Float32, Int32, Int64>};
  case 't': return {"real numbers or bool", isConvertible};
  case 'p': return {"integers", isInteger};
  case 'a': return {"int8, uint8 or int16", isStored, true};
  case 'c': return {"int8", isOneOf<Int8>, true};
  case 'u': return {"uint8", isOneOf<UInt8>, true};
  case 's': return {"int16", isOneOf<Int16>, true};
  case 'w': return {"int8 or uint8", isOneOf<Int8, UInt8>, true};
  case 'i': return {"integers", isInteger, true};
  default: return {"real numbers or bool", isHeld, true};
  }
}

/// Holds an op's tensors against the signature of a kernel.
class SignatureCheck {
public:
  SignatureCheck(const Kernel &kernel, const Op &op, const Program &program) : program_(program) {
    const auto [inputs, outputs] = llvm::StringRef(kernel.signature).split("->");
    fault_ = faultIn(inputs, op.inputs, "operand");
    if (fault_.empty())
      fault_ = faultIn(outputs, op.outputs, "result");
  }

  /// Empty if they fit.
  const std::string &fault() const { return fault_; }
  /// How many tensors fit before the first that does not.
  size_t fitting() const { return fitting_; }

private:
  std::string faultIn(llvm::StringRef pattern, llvm::ArrayRef<TensorId> tensors,
                      std::string_view noun) {
    llvm::SmallVector<llvm::StringRef> ports;
    pattern.split(ports, ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    size_t next = 0;
    for (const llvm::StringRef port : ports) {
      const size_t end = port.ends_with("*") ? tensors.size() : next + 1;
      for (; next < end; ++next) {
        if (next >= tensors.size() || tensors[next] == noTensor) {
          if (!port.ends_with("?"))
            return formatted("its {0} {1} is missing", noun, next);
          continue;
        }
        const TensorInfo &tensor = program_.tensors[tensors[next]];
        if (const std::string need = unmetNeed(port.front(), tensor); !need.empty())
          return formatted("its {0} '{1}' is {2}{3}, but {4}", noun, printable(tensor.name),
                           tensor.params ? "quantized " : "", nameOf(tensor.type), need);
        ++fitting_;
      }
    }
    if (next < tensors.size())
      return formatted("it has {0}, but takes at most {1}", formatCount(tensors.size(), noun),
                       next);
    return {};
  }

  std::string unmetNeed(char letter, const TensorInfo &tensor) {
    const Letter meaning = meaningOf(letter);
    if (!meaning.fits(tensor.type))
      return formatted("its kernel needs {0}", meaning.wanted);
    if (tensor.params && !meaning.mayBeQuantized)
      return "its kernel needs plain numbers";
    if (!llvm::isUpper(letter))
      return {};
    if (commonType_.value_or(tensor.type) != tensor.type)
      return formatted("must be {0} like the first", nameOf(*commonType_));
    commonType_ = tensor.type;
    return {};
  }

  const Program &program_;
  std::optional<ElementType> commonType_;
  size_t fitting_ = 0;
  std::string fault_;
};

} // namespace

std::span<const Kernel> allKernels() {
  static const std::vector<Kernel> all = [] {
    std::vector<Kernel> kernels;
    for (const auto family : kernelFamilies)
      for (const Kernel &kernel : family())
        kernels.insert(std::ranges::upper_bound(kernels, kernel.op, {}, &Kernel::op), kernel);
    return kernels;
  }();
  return all;
}

const Kernel &selectKernel(const Op &op, const Program &program) {
  cancelPoint();
  if (op.isCustom)
    fail("it is a custom op");
  // The kernel that comes closest explains the refusal.
  std::string fault = "there is no kernel for this op";
  std::optional<size_t> mostFitting;
  for (const Kernel &kernel : std::ranges::equal_range(allKernels(), op.name, {}, &Kernel::op)) {
    const SignatureCheck check(kernel, op, program);
    if (check.fault().empty())
      return kernel;
    if (check.fitting() > mostFitting) {
      mostFitting = check.fitting();
      fault = check.fault();
    }
  }
  throw Error(fault);
}

} // namespace quantlens::exec
