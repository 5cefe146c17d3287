// Times each pass on generated graphs of 5,000 and 50,000 ops.
// usage: pass_benchmark [TEXT]   times only the rows whose pass holds TEXT

#include "core/formats/mlir/MlirText.h"
#include "core/ir/Dialects.h"
#include "core/ir/OpId.h"
#include "core/session/PassRunner.h"
#include "core/support/Error.h"

#include <llvm/ADT/StringExtras.h>

#include <ctime>

namespace {
using namespace quantlens;
using llvm::StringRef;

/// In `block`, {0} is the block's number, %v{0} its input and %v{1} its result.
struct Family {
  const char *name;
  const char *block;
  int opsPerBlock;
  /// Each list is run in order on a fresh graph.
  std::vector<std::vector<const char *>> routes;
};

const std::vector<std::vector<const char *>> tflRoutes = {
    {"tfl-prepare-quantize{quantize-signed post-training-quantize}", "tfl-quantize",
     "tfl-post-quantize"},
    {"quant-wrap-regions", "xla-hlo-propagate-quant", "quant-unwrap-regions"},
};

const std::vector<std::vector<const char *>> tfRoutes = {
    {"quant-convert-fake-quant-to-qdq", "quant-lift-quantizable-spots-as-functions",
     "quant-prepare-quantize{post-training-quantize}", "quant-post-quantize", "quant-inline-calls"},
    {"quant-raise-flex-fallback"},
    {"tf-lower-tensor-lists", "tf-fold-constants", "tf-infer-shapes", "tf-lower-to-tfl",
     "tfl-simplify-layout", "tfl-fold-batch-norm", "tfl-fuse-activations", "tf-lower-to-flex"},
};

const Family families[] = {
    {"tfl layers", R"(
  %w{0} = "tfl.pseudo_const"() <{{value = dense<[[1.0, {0}.5], [2.0, -1.0]]> : !t}> : () -> !t
  %a{0} = "tfl.fully_connected"(%v{0}, %w{0}) : (!t, !t) -> !t
  %b{0} = "quantfork.stats"(%a{0}) <{{layerStats = dense<[-1.0, {1}.0]> : !r}> : (!t) -> !t
  %c{0} = "tfl.tanh"(%b{0}) : (!t) -> !t
  %v{1} = "quantfork.stats"(%c{0}) <{{layerStats = dense<[-1.0, 1.0]> : !r}> : (!t) -> !t)",
     2, tflRoutes},
    {"tfl diamonds", R"(
  %a{0} = "tfl.reshape"(%v{0}) : (!t) -> !t
  %b{0} = "tfl.max_pool_2d"(%v{0}) : (!t) -> !t
  %c{0} = "tfl.maximum"(%a{0}, %b{0}) : (!t, !t) -> !t
  %v{1} = "quantfork.stats"(%c{0}) <{{layerStats = dense<[-1.0, {1}.0]> : !r}> : (!t) -> !t)",
     3, tflRoutes},
    {"tf layers", R"(
  %w{0} = "tf.Const"() <{{value = dense<[[1.0, {0}.5], [2.0, -1.0]]> : !t}> : () -> !t
  %b{0} = "tf.Const"() <{{value = dense<[1.0, {0}.5]> : !r}> : () -> !r
  %a{0} = "tf.MatMul"(%v{0}, %w{0}) : (!t, !t) -> !t
  %c{0} = "tf.BiasAdd"(%a{0}, %b{0}) : (!t, !r) -> !t
  %d{0} = "tf.Relu"(%c{0}) : (!t) -> !t
  %v{1} = "tf.FakeQuantWithMinMaxArgs"(%d{0}) <{{min = 0.0 : f32, max = {1}.0 : f32}> : (!t) -> !t)",
     4, tfRoutes},
    {"tf diamonds", R"(
  %a{0} = "tf.Sin"(%v{0}) : (!t) -> !t
  %b{0} = "tf.Identity"(%v{0}) : (!t) -> !t
  %v{1} = "tf.MatMul"(%a{0}, %b{0}) : (!t, !t) -> !t)",
     3, tfRoutes},
};

std::string graphOf(const Family &family, int ops) {
  std::string text = "!t = tensor<2x2xf32>\n!r = tensor<2xf32>\nfunc.func @main(%v0: !t) -> !t {";
  const int blocks = ops / family.opsPerBlock;
  for (int block = 0; block < blocks; ++block)
    text += formatted(family.block, block, block + 1);
  return text + formatted("\n  return %v{0} : !t\n}", blocks);
}

/// Processor seconds for each pass, with its small steps logged as in a session: the best of 3.
std::vector<double> timeRoute(const std::string &graph, llvm::ArrayRef<const char *> route) {
  std::vector<double> best(route.size(), INFINITY);
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto context = ir::makeContext();
    const auto module =
        mlir_text::importModel(Bytes::borrow(llvm::arrayRefFromStringRef(graph)), context.get());
    for (const auto [pass, seconds] : llvm::zip_equal(route, best)) {
      ir::assignIds(*module);
      ir::StepLog log;
      const std::clock_t start = std::clock();
      session::runPipeline(*module, pass, {}, {}, &log);
      seconds = std::min(seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
  }
  return best;
}

void timeFamily(const Family &family, StringRef filter) {
  for (const std::vector<const char *> &route : family.routes) {
    if (llvm::none_of(route, [&](StringRef pass) { return pass.contains(filter); }))
      continue;
    const std::vector<double> small = timeRoute(graphOf(family, 5'000), route);
    const std::vector<double> large = timeRoute(graphOf(family, 50'000), route);
    for (size_t index = 0; index < route.size(); ++index)
      llvm::outs() << formatted("| `{0}` | {1} | {2:F3} | {3:F2} | {4:F1} |\n",
                                StringRef(route[index]).split('{').first, family.name, small[index],
                                large[index], large[index] / small[index]);
    llvm::outs().flush();
  }
}

} // namespace

int main(int argc, char **argv) {
  try {
    llvm::outs()
        << "| pass | graph | 5,000 ops, s | 50,000 ops, s | ratio |\n|---|---|---|---|---|\n";
    for (const Family &family : families)
      timeFamily(family, argc > 1 ? argv[1] : "");
    return 0;
  } catch (const std::exception &error) {
    llvm::errs() << error.what() << '\n';
    return 1;
  }
}
