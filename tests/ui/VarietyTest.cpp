#include "tests/ui/WindowFixture.h"

#include "ui/Strings.h"
#include "ui/Style.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListView>
#include <QProcess>
#include <QtCore/qtestsupport_core.h>

#include <clocale>
#include <set>

namespace quantlens::ui {
namespace {
namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Variety : public WindowFixture {
protected:
  Variety() { fs::create_directory(folder); }

  fs::path copy(std::string_view sampleName, std::string_view name) {
    fs::copy(sample(sampleName), folder / name);
    return folder / name;
  }

  /// Key events cannot spell these letters.
  void pastePath(const fs::path &path) {
    auto *name = openDialog<QFileDialog>().findChild<QLineEdit *>("fileNameEdit");
    name->setText(toQt(path));
    QTest::keyClick(name, Qt::Key_Return);
    settle();
  }

  const fs::path folder = scratch / "мои модели 模型 #1 100%";
};

TEST_F(Variety, TheOpenDialogListsModelsHoweverTheyAreNamed) {
  const std::set<std::string> models = {"A.TFLITE", "b.lite", "c.bin", "D.MLIR", "E.QLENS"};
  for (const std::string &name : models)
    copy("digits_cnn.tflite", name);
  copy("README.md", "notes.md");

  clickTool("open");
  openDialog<QFileDialog>().setDirectory(toQt(folder));
  const auto &list = *openDialog<QFileDialog>().findChild<QListView *>("listView");
  const auto listed = [&] {
    std::set<std::string> names;
    for (int row = 0; row < list.model()->rowCount(list.rootIndex()); ++row)
      names.insert(list.model()->index(row, 0, list.rootIndex()).data().toString().toStdString());
    return names;
  };
  EXPECT_TRUE(QTest::qWaitFor([&] { return listed() == models; }, 20000));
  pastePath(folder / "c.bin");
  EXPECT_EQ(state().model, folder / "c.bin");
}

TEST_F(Variety, UpperCaseAndNonLatinNamesGoFromADropToAnExport) {
  drop({copy("digits_cnn.tflite", "Цифры.TFLITE"), copy("digits.npz", "数字 1.NPZ")});
  ASSERT_EQ(state().sampleContents.count, 200) << message();
  clickTool("run");

  press(Qt::Key_S, Qt::ControlModifier);
  pastePath(folder / "работа.QLENS");
  clickTool("export");
  pastePath(folder / "έξοδος int8.TFLITE");
  drop({folder / "έξοδος int8.TFLITE"});
  EXPECT_TRUE(state().isEditOnly) << message();

  drop({folder / "работа.QLENS"});
  EXPECT_EQ(state().model, folder / "Цифры.TFLITE");
  EXPECT_EQ(stepTitle(), "post-quantize");
}

TEST_F(Variety, ADroppedBinFileIsAModelOrSamplesByItsContents) {
  const fs::path raw = scratch.write("three.BIN", std::string(sizeof(float) * 8 * 8 * 3, '\0'));
  drop({raw, copy("digits_cnn.tflite", "model.bin")});
  EXPECT_EQ(state().model, folder / "model.bin");
  EXPECT_EQ(state().sampleContents.count, 3) << message();
}

TEST_F(Variety, ADroppedImageIsShownAsASample) {
  QImage image(8, 8, QImage::Format_Grayscale8);
  image.fill(Qt::gray);
  image.save(toQt(scratch / "one.png"));
  drop({sample("digits_cnn.tflite"), scratch / "one.png"});
  widget<QComboBox>("normalisation").setCurrentText("0 to 1");
  awaitSamplePreview();
  clickButton("useSamples");
  EXPECT_EQ(state().sampleContents.count, 1) << message();
}

TEST_F(Variety, ASessionSavedOnWindowsOpens) {
  fs::copy(testing::sourcePath("tests/session/version1"), scratch.path());
  const QString text = toQt(testing::contentsOf(scratch / "tuned.qlens")).replace("\n", "\r\n");
  drop({scratch.write("tuned.qlens", "\xEF\xBB\xBF" + text.toStdString())});
  EXPECT_EQ(state().current, 6) << message();
  EXPECT_TRUE(state().tuning);
}

TEST_F(Variety, ADecimalCommaLocaleChangesNothing) {
  recipe::Recipe recipe;
  recipe.ranges = recipe::RangeMethod::Percentile;
  recipe.percentile = 99.5;
  const auto quantize = [&] {
    workbench.open(sample("digits_cnn.tflite"), {sample("digits.npz")});
    workbench.setRecipe(recipe);
    workbench.goTo(4);
    workbench.exportModel(scratch / "int8.mlir", /*acceptLosses=*/false);
    settle();
    workbench.select(firstOf("CONV_2D"));
    settle();
    return inspectorText() + testing::contentsOf(scratch / "int8.mlir");
  };
  const std::string expected = quantize();

  ASSERT_EQ(QProcess::execute("localedef", {"-i", "de_DE", "-f", "UTF-8", toQt(scratch / "de")}),
            0);
  qputenv("LOCPATH", scratch.path().c_str());
  // What Qt does on a German desktop, before the program applies its style.
  ASSERT_NE(std::setlocale(LC_NUMERIC, "de"), nullptr);
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  QLocale::setDefault(QLocale::German);
  applyStyle();
  qunsetenv("LOCPATH");

  EXPECT_EQ(quantize(), expected);
  EXPECT_EQ(QLocale().toString(0.5), "0.5");
}

TEST_F(Variety, AForeignFileIsNamedAndTheOpenModelStays) {
  openClassifier();
  drop({scratch.write("pytorch_model.bin", "PK\3\4 archive/data.pkl")});
  EXPECT_THAT(message(), HasSubstr("a PyTorch file"));
  drop({scratch.write("calibration.npz", "version https://git-lfs.github.com/spec/v1\n")});
  EXPECT_THAT(message(), HasSubstr("git lfs pull"));
  EXPECT_EQ(state().model.filename(), "digits_cnn.tflite");
  EXPECT_EQ(state().sampleContents.count, 200);
}

} // namespace
} // namespace quantlens::ui
