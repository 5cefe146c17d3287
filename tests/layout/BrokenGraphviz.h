#pragma once

namespace quantlens::layout {

/// While one exists, Graphviz fails on every piece that it has not seen before.
class BrokenGraphviz {
public:
  BrokenGraphviz();
  BrokenGraphviz(const BrokenGraphviz &) = delete;
  ~BrokenGraphviz();

  static int failureCount();
};

} // namespace quantlens::layout
