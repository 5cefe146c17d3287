#include "core/formats/ReadBack.h"
#include "core/formats/mlir/MlirText.h"
#include "core/formats/tflite/Export.h"
#include "core/ir/Dialects.h"
#include "tests/testing/Testing.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::formats {
namespace {
using testing::failsWith;

const std::string model = R"(
  !q = tensor<2x!quant.uniform<i8:f32, 0.5:3>>
  func.func @main(%x: tensor<2xf32>) -> !q {
    %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
    %s = "tfl.sub"(%x, %c) {tfl.tensors = [#tfl.tensor<0, "difference">]}
        : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %y = "tfl.quantize"(%s) {qtype = !q} : (tensor<2xf32>) -> !q
    return %y : !q
  })";

/// Holds `model` against a file in which `from` has become `to`, and which has lost its last bytes.
void readBackWith(const std::string &from, const std::string &to, size_t lostBytes = 0) {
  const auto context = ir::makeContext();
  const auto parse = [&](const std::string &text) {
    return mlir_text::importModel(Bytes::copyOf(llvm::arrayRefFromStringRef(text)), context.get());
  };
  std::string changed = model;
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  tflite::exportModel(*parse(changed.replace(changed.find(from), from.size(), to)), stream);
  bytes.resize(bytes.size() - lostBytes);
  const testing::ScratchFolder folder;
  writeFileAtomically(
      folder / "m.tflite", [&](llvm::raw_ostream &out) { out << bytes; },
      [&](const WrittenFile &file) { readBack(*parse(model), file, {}); });
}

TEST(ReadBack, FindsEachKindOfDifference) {
  EXPECT_NO_THROW(readBackWith("", ""));
  EXPECT_THAT([] { readBackWith("2.0]", "2.5]"); }, failsWith("differs in its data"));
  EXPECT_THAT([] { readBackWith("0.5:3", "0.25:3"); }, failsWith("differs in its quantization"));
  EXPECT_THAT([] { readBackWith("0.5:3", "0.5:4"); }, failsWith("differs in its quantization"));
  EXPECT_THAT([] { readBackWith("2x!quant", "1x2x!quant"); }, failsWith("differs in its shape"));
  EXPECT_THAT([] { readBackWith("difference", "other"); }, failsWith("differs in its name"));
  EXPECT_THAT([] { readBackWith("tfl.sub", "tfl.add"); }, failsWith("SUB 'difference' differs"));
  EXPECT_THAT([] { readBackWith("(%x, %c)", "(%c, %x)"); }, failsWith("SUB 'difference' differs"));
  EXPECT_THAT([] { readBackWith("", "", 200); }, failsWith("truncated or damaged"));
}

} // namespace
} // namespace quantlens::formats
