#include "core/exec/Fingerprints.h"

#include <llvm/Support/xxhash.h>

namespace quantlens::exec {
namespace {

Fingerprint hashOf(llvm::ArrayRef<uint8_t> bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(bytes);
  return {hash.high64, hash.low64};
}

/// Lists go in with their lengths, so no two sequences of additions give the same bytes.
class Digest {
public:
  template <typename... Parts>
  Digest &with(const Parts &...parts) {
    (add(parts), ...);
    return *this;
  }
  Fingerprint result() const { return hashOf(bytes_); }

private:
  template <typename T>
    requires std::is_scalar_v<T>
  void add(T value) {
    const auto *first = reinterpret_cast<const uint8_t *>(&value);
    bytes_.append(first, first + sizeof value);
  }
  void add(const std::ranges::sized_range auto &list) {
    add(std::ranges::size(list));
    for (const auto &element : list)
      add(element);
  }
  template <typename A, typename B>
  void add(const std::pair<A, B> &pair) {
    with(pair.first, pair.second);
  }
  template <typename T>
  void add(const std::optional<T> &value) {
    add(value.has_value());
    if (value)
      add(*value);
  }
  void add(const Options::Value &value) {
    add(value.index());
    std::visit([this](const auto &held) { add(held); }, value);
  }
  void add(const quant::Params &params) {
    const auto &[storage, scales, zeroPoints, axis] = params;
    const auto &[bits, isSigned, min, max] = storage;
    with(bits, isSigned, min, max, scales, zeroPoints, axis);
  }
  void add(const Tensor &tensor) {
    with(tensor.count(), tensor.type(), tensor.shape(),
         hashOf({tensor.bytes().data(), tensor.bytes().size()}));
  }
  void add(const TensorInfo &info) { with(info.type, info.params, info.value); }

  llvm::SmallVector<uint8_t, 256> bytes_;
};

class Fingerprinter {
public:
  explicit Fingerprinter(const Program &program)
      : program_(program), tensors_(program.tensors.size()), functions_(program.functions.size()) {
    for (const auto [info, fingerprint] : llvm::zip_equal(program.tensors, tensors_))
      fingerprint = Digest().with(info).result();
  }

  std::vector<Fingerprint> take() { return std::move(tensors_); }

  void visit(const Function &function, llvm::ArrayRef<TensorId> inputs) {
    for (const auto [position, input] : llvm::enumerate(inputs))
      tensors_[input] = Digest().with(tensors_[input], position).result();
    for (const Op &op : function.ops)
      visit(op);
  }

private:
  Fingerprint of(TensorId id) const { return id == noTensor ? Fingerprint() : tensors_[id]; }

  Fingerprint ofFunction(size_t index) {
    if (!functions_[index]) {
      const Function &function = program_.functions[index];
      visit(function, function.inputs);
      Digest digest;
      digest.with(function.inputs.size());
      for (const TensorId output : function.outputs)
        digest.with(of(output));
      functions_[index] = digest.result();
    }
    return *functions_[index];
  }

  void visit(const Op &op) {
    // A calibrated model then shares its results with the float one.
    if (op.name == rangeOpName && !op.isCustom && op.inputs.size() == 1 && op.outputs.size() == 1) {
      tensors_[op.outputs.front()] = of(op.inputs.front());
      return;
    }
    Digest digest;
    digest.with(op.name, op.isCustom, op.options.entries(), op.intermediates, op.inputs.size(),
                op.outputs.size());
    for (const TensorId id : llvm::concat<const TensorId>(op.inputs, op.outputs))
      digest.with(of(id));
    for (const auto &[option, callee] : op.callees)
      digest.with(option, ofFunction(callee));
    const Fingerprint whole = digest.result();
    for (const auto [position, output] : llvm::enumerate(op.outputs))
      if (output != noTensor)
        tensors_[output] = Digest().with(whole, position).result();
  }

  const Program &program_;
  std::vector<Fingerprint> tensors_;
  std::vector<std::optional<Fingerprint>> functions_;
};

} // namespace

Fingerprint fingerprintOf(llvm::ArrayRef<Tensor> sample) {
  return Digest().with(sample).result();
}

std::vector<Fingerprint> fingerprintsOf(const Plan &plan, llvm::ArrayRef<TensorId> inputs) {
  Fingerprinter fingerprinter(plan.program());
  fingerprinter.visit(plan.program().functions.front(), inputs);
  return fingerprinter.take();
}

} // namespace quantlens::exec
