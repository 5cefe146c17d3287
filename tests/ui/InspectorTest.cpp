#include "tests/ui/WindowFixture.h"
#include "ui/models/ValueTable.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QTableView>

#include <flatbuffers/flexbuffers.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace quantlens::ui {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

class Inspecting : public WindowFixture {
protected:
  /// Selects an op that reads the constant.
  void openConstant(const std::string &op, const std::string &type, const std::string &value) {
    openText(formatted(R"(
      func.func @main() -> tensor<*xf32> {{
        %0 = "tfl.{0}"() <{{{2}}> : () -> {1}
        %1 = "tfl.custom"(%0) <{{custom_code = "Reader"}> : ({1}) -> tensor<*xf32>
        return %1 : tensor<*xf32>
      })",
                       op, type, value));
    showValuesOf("Reader");
  }

  void showValuesOf(std::string_view op) {
    workbench.select(firstOf(op));
    settle();
    clickLink("Show the values");
    while (textOf("weightsNote") == "Reading the values…" &&
           widget<QWidget>("weightsNote").isVisible())
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    settle();
  }

  std::string saved() {
    clickButton("saveValues");
    chooseFile(scratch / "values.npy");
    std::string file = testing::contentsOf(scratch / "values.npy");
    std::filesystem::remove(scratch / "values.npy");
    return file;
  }

  std::string detailsOfCustom(const std::vector<std::string> &options) {
    std::string ops;
    for (size_t at = 0; at < options.size(); ++at)
      ops += formatted(R"(%{0} = "tfl.custom"(%x) <{{custom_code = "Mine", custom_option =
                            #tfl<const_bytes : "0x{1}">}> : (tensor<3xf32>) -> tensor<3xf32> )",
                       at, options[at]);
    openText("func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {" + ops +
             "return %0 : tensor<3xf32> }");
    workbench.select(firstOf("Mine"));
    settle();
    return inspectorText();
  }

  static std::vector<uint8_t> someFlexBuffer() {
    flexbuffers::Builder buffer;
    buffer.Map([&] {
      buffer.Int("max_detections", 10);
      buffer.Float("threshold", 0.25F);
      buffer.Bool("regular", true);
      buffer.String("label", "<b>cat");
      buffer.Vector("sizes", [&] {
        buffer.Int(3);
        buffer.Map([&] { buffer.Int("deep", -4); });
      });
    });
    buffer.Finish();
    return buffer.GetBuffer();
  }

  QTableView &values = widget<QTableView>("values");
};

TEST_F(Inspecting, FourBitWeightsAreShownAndSavedRealOrStored) {
  const std::string type = "tensor<2x3x!quant.uniform<i4:f32:0, {0.5, 2.0}>>";
  openConstant("pseudo_qconst", type,
               "qtype = " + type + ", value = dense<[[1, -2, 0], [7, -8, 3]]> : tensor<2x3xi4>");
  ASSERT_TRUE(values.isVisible()) << textOf("weightsNote");
  EXPECT_EQ(cellOf(values, 0, 0), "0.5");
  EXPECT_EQ(cellOf(values, 1, 1), "-16");
  EXPECT_EQ(textOf("weightsSummary"), "6 values, -16 to 14\n1 zero");
  const std::array<float, 6> real{0.5, -1, 0, 14, -16, 6};
  std::string file = saved();
  EXPECT_THAT(file, HasSubstr("'<f4', 'fortran_order': False, 'shape': (2, 3, )"));
  EXPECT_THAT(file, EndsWith(std::string(reinterpret_cast<const char *>(&real), sizeof(real))));

  QTest::keyClick(&widget<QComboBox>("valueKind"), Qt::Key_Down);
  EXPECT_EQ(cellOf(values, 1, 1), "-8");
  file = saved();
  EXPECT_THAT(file, HasSubstr("'|i1'"));
  EXPECT_THAT(file, EndsWith(std::string{1, -2, 0, 7, -8, 3}));

  workbench.select(0);
  EXPECT_FALSE(values.isVisible());
  EXPECT_THAT(textOf("weightsNote"), HasSubstr("Select an op"));
}

TEST_F(Inspecting, ValuesThatAreNotFiniteAreCountedApart) {
  openConstant("pseudo_const", "tensor<3xf16>",
               "value = dense<[1.5, 0x7C00, -2.0]> : tensor<3xf16>");
  EXPECT_EQ(textOf("weightsSummary"), "3 values, -2 to 1.5\n1 value NaN or infinite");
  EXPECT_EQ(cellOf(values, 2, 0), "-2");
}

TEST_F(Inspecting, SparseWeightsAreShownDense) {
  openConstant("pseudo_sparse_const", "tensor<1x2xf32>", R"(
    compressed_data = dense<3.0> : tensor<1xf32>, value = dense<0.0> : tensor<1x2xf32>,
    s_param = #tfl.sparsity_parameter<traversal_order = [0, 1], block_map = [], dim_metadata =
      <format = DENSE, dense_size = 1, segments = [], indices = []>,
      <format = SPARSE_CSR, dense_size = 0, segments = [0, 1], indices = [1]>>)");
  EXPECT_EQ(cellOf(values, 0, 0), "0");
  EXPECT_EQ(cellOf(values, 0, 1), "3");
}

TEST_F(Inspecting, EachBlockOfWeightsHasItsOwnScale) {
  openText(R"(
    func.func @main(%x: tensor<1x4xf32>) -> tensor<1x1xf32> {
      %scales = "tfl.pseudo_const"() <{value = dense<[[0.5, 8.0]]> : tensor<1x2xf16>}>
        {tfl.pinned, tfl.tensors = [#tfl.tensor<0, "scales">]} : () -> tensor<1x2xf16>
      %w = "tfl.pseudo_const"() <{value = dense<3> : tensor<1x4xi8>}> {tfl.tensors = [
        #tfl.tensor<1, "w", {quantization = {details_type = "BlockwiseQuantization",
          details = {block_size = 2 : i32, scales = 0 : i32, zero_points = -1 : i32}}}>]}
        : () -> tensor<1x4xi8>
      %y = "tfl.fully_connected"(%x, %w) : (tensor<1x4xf32>, tensor<1x4xi8>) -> tensor<1x1xf32>
      return %y : tensor<1x1xf32>
    })");
  showValuesOf("FULLY_CONNECTED");
  EXPECT_EQ(cellOf(values, 0, 1), "1.5");
  EXPECT_EQ(values.model()->index(0, 2).data(Qt::ToolTipRole).toString(),
            "[0,2]\nstored 3\nreal 24");
}

TEST_F(Inspecting, StringsAreListed) {
  openConstant("pseudo_const", "tensor<2x!tf_type.string>",
               R"(value = dense<["cat", "a\nb"]> : tensor<2x!tf_type.string>)");
  EXPECT_EQ(textOf("weightsSummary"), "2 strings");
  EXPECT_EQ(cellOf(values, 0, 0), "cat");
  EXPECT_EQ(cellOf(values, 1, 0), "a\\nb");
  EXPECT_FALSE(widget<QWidget>("saveValues").isVisible());
}

TEST_F(Inspecting, AConstantThatCannotBeReadSaysWhy) {
  openConstant("pseudo_const", "tensor<99xf32>",
               "value = dense_resource<__elided__> : tensor<99xf32>");
  EXPECT_FALSE(values.isVisible());
  EXPECT_THAT(textOf("weightsNote"), HasSubstr("left out of the file"));
}

TEST_F(Inspecting, ALargeConstantIsShownBySlice) {
  openConstant("pseudo_const", "tensor<5x5000x2xi32>", "value = dense<7> : tensor<5x5000x2xi32>");
  EXPECT_EQ(values.model()->rowCount(), ValueTable::longestSide);
  QTest::keyClicks(&widget<QLineEdit>("position"), "4, 4999, 1");
  EXPECT_EQ(widget<QSpinBox>("slice").text(), "Slice 3 of 3");
  EXPECT_EQ(values.currentIndex().data(Qt::ToolTipRole).toString(), "[4,4999,1]\nstored 7");
  QTest::keyClicks(&widget<QLineEdit>("position"), "0");
  EXPECT_FALSE(values.currentIndex().isValid());
}

TEST_F(Inspecting, AFlexOpShowsItsTensorFlowAttributes) {
  EXPECT_THAT(
      detailsOfCustom({"03506F7700141203506F771A001A002A070A015412023001320000021B171414042801"}),
      HasSubstr("TensorFlow op\nPow\nT\nf32"));
}

TEST_F(Inspecting, ACustomOpShowsItsFlexBuffer) {
  EXPECT_THAT(detailsOfCustom({llvm::toHex(someFlexBuffer())}),
              HasSubstr("label\n<b>cat\nmax detections\n10\nregular\ntrue\n"
                        "sizes\n[3, {deep: -4}]\nthreshold\n0.25"));
}

TEST_F(Inspecting, DamagedOptionsAreShownByTheirSize) {
  std::vector<std::string> options{"0102030405"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<uint8_t> bytes = someFlexBuffer();
    bytes[random() % bytes.size()] = random();
    options.push_back(llvm::toHex(bytes));
  }
  const std::string details = detailsOfCustom(options);
  EXPECT_THAT(details, HasSubstr("custom option\n5 B"));
  EXPECT_THAT(details, Not(HasSubstr("TensorFlow op")));
}

TEST_F(Inspecting, TheIrHasItsValuesInColour) {
  openClassifier();
  const QImage shown = showTable("IR").viewport()->grab().toImage();
  int violet = 0;
  for (int y = 0; y < shown.height(); ++y)
    for (int x = 0; x < shown.width(); ++x)
      violet +=
          shown.pixelColor(x, y).hue() == QColor(drawing::palette::retyped.light).hue() ? 1 : 0;
  EXPECT_GT(violet, 100);
}

} // namespace
} // namespace quantlens::ui
