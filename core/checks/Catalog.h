#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace quantlens::checks {

enum class Concern : uint8_t {
  /// The runtime refuses the model or miscomputes it.
  Runtime,
  Accuracy,
  /// Speed too.
  Portability,
  /// Accuracy, as only samples show it.
  Samples,
};

/// The texts are Markdown: docs/findings.md is generated from them, and explains their symbols.
struct CheckDescription {
  std::string_view id;
  Concern concern;
  std::string_view firesWhen;
  std::string_view fix;
};

/// Every check, in the manual's order.
std::span<const CheckDescription> catalog();
/// `id` must be in the catalog.
const CheckDescription &descriptionOf(std::string_view id);

} // namespace quantlens::checks
