#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Import options as people type them.
namespace quantlens::session {

/// "A,B". Spaces around the names do not count.
std::vector<std::string> parseNames(const std::string &text);
/// "1x49x10,?x3", or as TensorFlow's converter takes them, "1,49,10:-1,3". An empty shape or
/// "scalar" has no axes. Throws an Error that quotes what is no size.
std::vector<std::vector<int64_t>> parseShapes(const std::string &text);

} // namespace quantlens::session
