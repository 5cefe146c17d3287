#include "ui/SamplesDialog.h"
#include "core/formats/samples/NpyHeader.h"
#include "tests/ui/WindowFixture.h"
#include "ui/Strings.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace quantlens::ui {
namespace {
using ::testing::HasSubstr;

class ChoosingSamples : public WindowFixture {
protected:
  std::string textOf(const char *label) {
    awaitSamplePreview();
    return widget<QLabel>(label).text().toStdString();
  }

  void type(const char *field, const QString &text) {
    QTest::keyClick(&widget<QLineEdit>(field), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&widget<QLineEdit>(field), text);
  }

  std::filesystem::path images() {
    for (const char *name : {"dark", "light"})
      std::filesystem::create_directories(scratch / "images" / name);
    scratch.write("images/dark/1.pgm", "P2 1 1 255 0 ");
    scratch.write("images/light/1.pgm", "P2 1 1 255 255 ");
    scratch.write("images/light/<b>notes.txt", "");
    return scratch / "images";
  }

  /// One sample of that many zeros.
  std::filesystem::path zeros(std::string_view name, int64_t count) {
    return scratch.write(name, samples::encodeNpyHeader(ElementType::Float32, {1, count}) +
                                   std::string(count * sizeof(float), '\0'));
  }
};

TEST_F(ChoosingSamples, ADroppedFolderIsPreviewedAsItIsNormalised) {
  drop({sample("digits_cnn.tflite"), images()});
  EXPECT_EQ(textOf("samplesHeadline"), "2 samples in 2 classes");
  EXPECT_THAT(textOf("samplesFacts"), HasSubstr("1 stray file ('light/<b>notes.txt')"));
  EXPECT_THAT(textOf("samplesFault"),
              AllOf(HasSubstr("choose the normalisation"), Not(HasSubstr("--"))));
  EXPECT_FALSE(widget<QPushButton>("useSamples").isEnabled());

  widget<QComboBox>("normalisation").setCurrentText("0 to 1");
  EXPECT_THAT(textOf("samplesFacts"), HasSubstr("values of 0 to 1"));
  type("deviation", "x");
  EXPECT_THAT(textOf("samplesFault"), HasSubstr("must be one number"));
  type("deviation", "51");
  EXPECT_THAT(textOf("samplesFacts"), HasSubstr("values of 0 to 5"));
  const QList<QLabel *> labels = widget<QWidget>("samplePictures").findChildren<QLabel *>();
  EXPECT_EQ(labels[0]->pixmap().toImage().pixelColor(9, 9), Qt::black);
  EXPECT_EQ(labels[2]->pixmap().toImage().pixelColor(9, 9), Qt::white);

  clickButton("useSamples");
  EXPECT_TRUE(state().sampleContents.hasLabels);
  clickTool("step");
  EXPECT_EQ(stepTitle(), "calibrate");
  const snapshot::Graph &graph = state().snapshot->graphs[0];
  EXPECT_TRUE(std::ranges::any_of(graph.tensors, [](const snapshot::Tensor &tensor) {
    return tensor.range == quant::Range{0, 5};
  }));

  clickTool("samples");
  EXPECT_EQ(openDialog<SamplesDialog>().source(), state().samples);
  EXPECT_EQ(widget<QComboBox>("normalisation").currentText(), "Custom");
}

TEST_F(ChoosingSamples, AStepWithoutSamplesCanGoOnWithRandomInputs) {
  drop({sample("digits_cnn.tflite")});
  clickTool("step");
  QTest::keyClick(&widget<QAbstractButton>("useRandom"), Qt::Key_Space);
  EXPECT_EQ(textOf("samplesHeadline"), "32 random inputs");
  clickButton("useSamples");
  EXPECT_TRUE(state().samples.isRandom());
  EXPECT_EQ(stepTitle(), "calibrate");
}

TEST_F(ChoosingSamples, EachSignatureCanHaveItsOwn) {
  openText(R"(
    module attributes {tfl.signatures = [
        {key = "short", function = @main, inputs = [], outputs = []},
        {key = "long", function = @other, inputs = [], outputs = []}]} {
      func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> { return %x : tensor<1x2xf32> }
      func.func @other(%x: tensor<1x3xf32>) -> tensor<1x3xf32> { return %x : tensor<1x3xf32> }
    })");
  clickTool("samples");
  const auto choose = [&](const char *button, const std::filesystem::path &path) {
    clickButton(button);
    chooseFile(path);
  };
  choose("samplesFile0", zeros("two.npy", 2));
  EXPECT_THAT(textOf("samplesFacts"), HasSubstr("Signature 'long' stays float"));
  choose("samplesFile1", zeros("four.npy", 4));
  EXPECT_THAT(textOf("samplesFault"), AllOf(HasSubstr("Signature 'long'"), HasSubstr("needs 1x3")));
  choose("samplesFile1", zeros("three.npy", 3));
  EXPECT_THAT(textOf("samplesFacts"), HasSubstr("Signature 'long' has 1 sample of its own"));
  clickButton("useSamples");
  EXPECT_EQ(state().samples.bySignature.at("long"), scratch / "three.npy");
}

} // namespace
} // namespace quantlens::ui
