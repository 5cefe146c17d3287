#pragma once

#include "core/ir/OpTable.h"
#include "core/ir/Types.h"

#include <filesystem>
#include <map>

namespace quantlens::propagation {

/// What a kernel takes at one port, by storage alone.
enum class PortKind : uint8_t { Any, Int8, NarrowInt8, Int32 };

struct KernelSignature {
  std::vector<PortKind> inputs;
  std::vector<PortKind> outputs;

  bool operator==(const KernelSignature &) const = default;
};

struct DeviceKernel {
  /// Absent if it takes any ports.
  std::optional<KernelSignature> signature;
  ir::OpFacts constraints;
  /// Its constant operands take their types from their contents.
  bool typesConstants = false;
};

/// The kernels of a device, with what each demands of its ports' scales.
class DeviceTarget {
public:
  /// "cpu": four generic kernels. "tflite": those and each op that TensorFlow Lite runs in int8.
  /// Anything else is the path of a JSON file. Throws an Error that names the file and the place.
  static DeviceTarget load(const std::string &nameOrPath);

  /// Throws an Error if the name has a kernel of that signature already.
  void add(const std::string &name, DeviceKernel kernel);

  bool knows(llvm::StringRef name) const { return kernels_.contains(name.str()); }
  /// The first kernel of that name that takes the types; a null type, being undecided, fits
  /// anything.
  const DeviceKernel *find(llvm::StringRef name, llvm::ArrayRef<ir::QuantizedType> inputs,
                           llvm::ArrayRef<ir::QuantizedType> outputs) const;

private:
  static DeviceTarget read(const std::filesystem::path &path);

  std::map<std::string, std::vector<DeviceKernel>> kernels_;
};

} // namespace quantlens::propagation
