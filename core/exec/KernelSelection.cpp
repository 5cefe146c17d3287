#include "core/exec/Kernel.h"
#include "core/exec/kernels/Families.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace quantlens::exec {
namespace {

/// Holds an op's tensors against the signature of its kernel.
class SignatureCheck {
public:
  explicit SignatureCheck(const Program &program) : program_(program) {}

  void check(llvm::StringRef pattern, llvm::ArrayRef<TensorId> tensors, std::string_view noun) {
    llvm::SmallVector<llvm::StringRef> ports;
    pattern.split(ports, ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    size_t next = 0;
    for (const llvm::StringRef port : ports) {
      const size_t end = port.ends_with("*") ? tensors.size() : next + 1;
      for (; next < end; ++next) {
        if (next < tensors.size() && tensors[next] != noTensor)
          checkType(port.front(), program_.tensors[tensors[next]], noun);
        else if (!port.ends_with("?"))
          fail("its {0} {1} is missing", noun, next);
      }
    }
    if (next < tensors.size())
      fail("it has {0}, but takes at most {1}", formatCount(tensors.size(), noun), next);
  }

private:
  void checkType(char letter, const TensorInfo &tensor, std::string_view noun) {
    const auto refuse = [&](std::string_view reason) {
      fail("its {0} '{1}' is {2}{3}, {4}", noun, printable(tensor.name),
           tensor.params ? "quantized " : "", nameOf(tensor.type), reason);
    };
    if (tensor.params && letter != 'q' && letter != 'i')
      refuse("and there are no integer or hybrid kernels");
    if (const std::string_view wanted = unmetNeed(letter, tensor.type); !wanted.empty())
      refuse("but its kernel needs " + std::string(wanted));
    if (!llvm::isUpper(letter))
      return;
    if (commonType_.value_or(tensor.type) != tensor.type)
      refuse("but must be " + std::string(nameOf(*commonType_)) + " like the first");
    commonType_ = tensor.type;
  }

  /// Empty if `type` is what `letter` stands for.
  static std::string_view unmetNeed(char letter, ElementType type) {
    using enum ElementType;
    const bool isPlain = isConvertible(type);
    const bool isNumber = type == Float32 || type == Int32 || type == Int64;
    switch (letter) {
    case 'f': return type == Float32 ? "" : "float32";
    case 'b': return type == Bool ? "" : "bool";
    case 'r': return type == Resource ? "" : "a resource";
    case 'I':
    case 'i': return isPlain && !isFloat(type) && type != Bool ? "" : "integers";
    case 'N': return isNumber ? "" : "float32, int32 or int64";
    case 'B': return isNumber || type == Bool ? "" : "float32, int32, int64 or bool";
    default: return isPlain || (letter == 'q' && type == Resource) ? "" : "real numbers or bool";
    }
  }

  const Program &program_;
  std::optional<ElementType> commonType_;
};

} // namespace

std::span<const Kernel> allKernels() {
  static const std::vector<Kernel> all = [] {
    std::vector<Kernel> kernels;
    for (const auto family : kernelFamilies)
      llvm::append_range(kernels, family());
    std::ranges::sort(kernels, {}, &Kernel::op);
    return kernels;
  }();
  return all;
}

const Kernel &selectKernel(const Op &op, const Program &program) {
  if (op.isCustom)
    fail("it is a custom op");
  const std::span<const Kernel> kernels = allKernels();
  const auto kernel = std::ranges::lower_bound(kernels, op.name, {}, &Kernel::op);
  if (kernel == kernels.end() || kernel->op != op.name)
    fail("there is no kernel for this op");
  const auto [inputs, outputs] = llvm::StringRef(kernel->signature).split("->");
  SignatureCheck signature(program);
  signature.check(inputs, op.inputs, "operand");
  signature.check(outputs, op.outputs, "result");
  return *kernel;
}

} // namespace quantlens::exec
