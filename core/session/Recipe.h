#pragma once

#include <string>

namespace quantlens::session {

enum class IoType { Float, Int8, UInt8 };

/// The user's choices for the quantization pipeline.
struct Recipe {
  /// The type of the model's float inputs and outputs afterwards.
  IoType io = IoType::Float;
  /// One scale for each weight tensor instead of one for each output channel.
  bool perTensor = false;
  /// The signature that the samples feed; empty for the first.
  std::string signature;

  bool operator==(const Recipe &) const = default;
};

} // namespace quantlens::session
