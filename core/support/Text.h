#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace quantlens {

/// "1x224x224x3", with "?" for a negative (unknown) size; "scalar" for rank 0.
std::string formatShape(std::span<const int64_t> shape);
/// At most `digits` significant digits, whatever the locale.
std::string formatNumber(double value, int digits = 6);
/// "812 B", "3.4 MB".
std::string formatByteCount(uint64_t bytes);
/// "1 op", "1,204 ops". The plural adds an "s".
std::string formatCount(uint64_t count, std::string_view noun);
/// Text from a model as one line of valid UTF-8: control characters become escapes such as "\n".
std::string printable(std::string_view text);

} // namespace quantlens
