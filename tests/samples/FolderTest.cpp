#include "core/formats/samples/Metadata.h"
#include "core/formats/samples/Normalisation.h"
#include "images/QtImageDecoder.h"
#include "tests/samples/SamplesFixture.h"

#include <QImage>

namespace quantlens::samples {
namespace {
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using testing::failsWith;

class Folders : public Samples {
protected:
  /// One row of pixels, or as many rows as `width` leaves.
  void image(const std::string &name, const std::vector<QRgb> &pixels, int width = 0) {
    const int count = static_cast<int>(pixels.size());
    const QImage picture(reinterpret_cast<const uchar *>(pixels.data()), width > 0 ? width : count,
                         width > 0 ? count / width : 1, QImage::Format_ARGB32);
    ASSERT_TRUE(picture.save(QString::fromStdString(place(name)), nullptr, 100));
  }

  std::vector<double> firstValues(const Input &wanted) {
    return valuesOf(SampleReader(source, {wanted}).next()[0]);
  }

  Source source{
      .path = folder.path(), .normalisation = Normalisation(), .imageDecoder = images::decoder()};
  const Input colour = input({1, 1, 1, 3});
};

TEST_F(Folders, AnImageTakesTheInputsChannelsAndLayout) {
  image("a.png", {qRgba(10, 20, 30, 0), qRgba(200, 100, 50, 128)});
  EXPECT_THAT(firstValues(input({1, 1, 2, 3})), ElementsAre(10, 20, 30, 200, 100, 50));
  EXPECT_THAT(firstValues(input({1, 3, 1, 2})), ElementsAre(10, 200, 20, 100, 30, 50));
  EXPECT_THAT(firstValues(input({-1, -1, -1, 4})), ElementsAre(10, 20, 30, 0, 200, 100, 50, 128));
  EXPECT_THAT(firstValues(input({1, 1, 2, 1})), ElementsAre(18, 124));
  EXPECT_THAT(firstValues(input({1, 1, 2})), ElementsAre(18, 124));
  EXPECT_THAT(readingAll(source, {input({1, 6})}), failsWith("1x6 is not one image"));
}

TEST_F(Folders, ShrinkingAveragesThePixels) {
  image("a.bmp", {qRgb(0, 0, 0), qRgb(40, 0, 200), qRgb(80, 0, 200), qRgb(120, 4, 0)}, 2);
  EXPECT_THAT(firstValues(colour), ElementsAre(60, 1, 100));
}

TEST_F(Folders, APhotoIsTurnedUprightAndMustBeWhole) {
  std::vector<QRgb> whiteAboveBlack(16 * 16, qRgb(0, 0, 0));
  std::fill_n(whiteAboveBlack.begin(), 8 * 16, qRgb(255, 255, 255));
  image("a.JPG", whiteAboveBlack, 16);
  // An Exif segment whose one tag says to turn it clockwise.
  const std::string exif("\xFF\xE1\0\x22"
                         "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0",
                         36);
  const std::string photo = testing::contentsOf(folder / "a.JPG").insert(2, exif);
  put("a.JPG", photo);
  EXPECT_THAT(firstValues(input({1, 1, 2, 1})), ElementsAre(DoubleNear(0, 2), DoubleNear(255, 2)));
  put("a.JPG", photo.substr(0, photo.size() - 4));
  EXPECT_THAT(readingAll(source, {colour}), failsWith("file 'a.JPG': the image is truncated"));
}

TEST_F(Folders, TheNormalisationIsTheUsersOrTheModelsAndNeverAGuess) {
  image("a.png", {qRgb(10, 20, 30)});
  Input stated = colour;
  stated.normalisation = parseNormalisation("10", "5", false);
  source.normalisation = parseNormalisation("2, 4, 6", "[1, 2, 4]", true);
  EXPECT_THAT(firstValues(stated), ElementsAre(28, 8, 1));
  EXPECT_THAT(readingAll(source, {input({1, 1, 1, 1})}), failsWith("has no colour channels"));

  source.normalisation.reset();
  EXPECT_THAT(firstValues(stated), ElementsAre(0, 2, 4));
  EXPECT_THAT(readingAll(source, {colour}), failsWith("--normalize"));
  EXPECT_THAT(firstValues(input({1, 1, 1, 3}, ElementType::UInt8)), ElementsAre(10, 20, 30));
  Input quantized{{"x"}, ElementType::Int8, colour.shape, true, quant::Range{-1, 1}};
  EXPECT_THAT(firstValues(quantized), ElementsAre(-118, -108, -98));
  quantized.range = {-2.1, 2.6};
  EXPECT_THAT(readingAll(source, {quantized}), failsWith("whose range is -2.1 to 2.6"));
}

TEST_F(Folders, AMistypedNormalisationIsRefused) {
  EXPECT_THAT([] { parseNormalisation("1,2", "", false); }, failsWith("one number, or three"));
  EXPECT_THAT([] { parseNormalisation("nan", "", false); }, failsWith("one number, or three"));
  EXPECT_THAT([] { parseNormalisation("", "0", false); }, failsWith("above 0"));
  EXPECT_THAT([] { parseNormalisation("0.485", "0.229", false); },
              failsWith("multiply both by 255"));
}

TEST_F(Folders, AChosenNormalisationAppliesToArraysToo) {
  source.path = file(npy("|u1", "1, 1, 1, 3", {10, 20, 30}));
  source.normalisation = parseNormalisation("10", "10", true);
  EXPECT_THAT(firstValues(colour), ElementsAre(2, 1, 0));
}

TEST_F(Folders, ClassFoldersGiveLabelsAndStrayFilesAreCounted) {
  for (const std::string name :
       {"set/dog/10.png", "set/dog/9.png", "set/cat/old/1.png", "set/cat/2.png"})
    image(name, {qRgb(0, 0, 0)});
  for (const std::string name :
       {"set/README", "set/dog/._9.png", "set/cat/Thumbs.db", "set/cat/3.jpg"})
    put(name, "no image");
  fs::create_directory_symlink(folder / "set", folder / "set/dog/loop");
  SampleReader reader(source, {colour});
  EXPECT_THAT(reader.contents(), AllOf(remarks("Skipped 3 stray files"),
                                       remarks("1 unreadable image ('set/cat/3.jpg')"),
                                       remarks("2 class folders ('cat' is 0, 'dog' is 1)")));
  EXPECT_EQ(reader.read(2).name, "set/dog/9.png");
  EXPECT_THAT(labelsOf(std::move(reader)), ElementsAre(0, 0, 1, 1));

  put("set/labels.txt", "\xEF\xBB\xBF"
                        "dog\r\nbird\r\n2 cat\r\n");
  EXPECT_THAT(labelsOf({source, {colour}}), ElementsAre(2, 2, 0, 0));
  put("set/labels.txt", "dog");
  EXPECT_THAT(readingAll(source, {colour}), failsWith("no line for the class folder 'cat'"));
}

TEST_F(Folders, TheModelsOwnLabelFileNumbersTheClasses) {
  Input labelled = colour;
  const std::string archive = testing::contentsOf(npz({{"labels", "none\ndog\ncat\n"}}));
  labelled.classList = classListIn(
      Bytes::borrow({reinterpret_cast<const uint8_t *>(archive.data()), archive.size()}));
  EXPECT_EQ(classListIn({}), "");
  image("cat/a.png", {qRgb(0, 0, 0)});
  image("dog/a.png", {qRgb(0, 0, 0)});
  EXPECT_THAT(labelsOf({source, {labelled}}), ElementsAre(2, 1));
}

TEST_F(Folders, AnArrayAmongImagesCountsOnlyIfItFits) {
  image("a.png", {qRgb(7, 7, 7)});
  image("b.png", {qRgb(8, 8, 8)});
  put("mean.npy", counting("3,", 3));
  EXPECT_THAT(firstValues(colour), ElementsAre(7, 7, 7));
  put("all.npy", counting("1, 1, 1, 3", 3));
  fs::remove(folder / "mean.npy");
  EXPECT_THAT(firstValues(colour), ElementsAre(0, 1, 2));
}

TEST_F(Folders, NumberedFoldersAreThoseClassesAndSplitsAreNone) {
  for (const std::string name : {"train/10/a.png", "train/2/a.png", "val/2/a.png"})
    image(name, {qRgb(0, 0, 0)});
  EXPECT_THAT(labelsOf({source, {colour}}), ElementsAre(-1, -1, -1));
  source.path = folder / "train";
  EXPECT_THAT(labelsOf({source, {colour}}), ElementsAre(2, 10));
}

TEST_F(Folders, SeveralInputsHaveAFileOrSubfolderEach) {
  image("image/1.png", {qRgb(1, 1, 1)});
  image("image/2.png", {qRgb(2, 2, 2)});
  put("depth.bin", bytesOf<int32_t>({7, 8}));
  put("y.npy", counting("2,", 2, 4));
  const Input depth{{"depth:0", "depth"}, ElementType::Int32, Shape{1}};
  const Sample second = SampleReader(source, {colour, depth}).read(1);
  EXPECT_THAT(valuesOf(second.arrays[0]), ElementsAre(2, 2, 2));
  EXPECT_THAT(valuesOf(second.arrays[1]), ElementsAre(8));
  EXPECT_EQ(second.label, 5);
  EXPECT_THAT(
      readingAll(source, {colour, {{"mask"}}}),
      failsWith("no file or subfolder is named after input 'mask'; found 'image', 'depth'"));
  image("image/3.png", {qRgb(3, 3, 3)});
  EXPECT_THAT(readingAll(source, {colour, depth}),
              failsWith("holds 2 samples, but the folder for input 'image' holds 3"));
}

TEST_F(Folders, EachArchiveHoldsAllInputsOfItsSamples) {
  source.normalisation.reset();
  for (const int number : {1, 2})
    npz({{"a", counting("2,", 2, number)},
         {"b", counting("2,", 2, 10 * number)},
         {"y", counting("", 1, number)}},
        ZIP_CM_DEFLATE, std::to_string(number) + ".npz");
  const std::vector<Input> inputs = {{{"b"}, ElementType::Float32, Shape{1, 2}},
                                     {{"a"}, ElementType::Float32, Shape{1, 2}}};
  EXPECT_THAT(valuesOf(SampleReader(source, inputs).read(1).arrays[0]), ElementsAre(20, 21));
  EXPECT_THAT(labelsOf({source, inputs}), ElementsAre(1, 2));
}

TEST_F(Folders, ARawFileIsReadByItsSize) {
  put("a.bin", {10, 20, 30});
  EXPECT_THAT(firstValues(colour), ElementsAre(10, 20, 30));
  source.normalisation.reset();
  EXPECT_THAT(readingAll(source, {colour}),
              AllOf(failsWith("file 'a.bin' has 3 bytes"), failsWith("if these are 8-bit pixels")));
  const Input quantized{{"x"}, ElementType::Int8, Shape{1, 3}, true};
  EXPECT_EQ(SampleReader(source, {quantized}).next()[0].type, ElementType::Int8);
  put("a.bin", bytesOf<float>({0.5, 1, 2}));
  EXPECT_THAT(firstValues(quantized), ElementsAre(0.5, 1, 2));
  EXPECT_THAT(SampleReader(source, {input({-1, -1})}).next()[0].shape, ElementsAre(1, 3));
  EXPECT_THAT(readingAll(source, {input({1, -1, -1})}), failsWith("does not say which shape"));
}

TEST_F(Folders, AnEmptyFolderSaysWhatItSkipped) {
  put("a.heic", "?");
  EXPECT_THAT(readingAll(source, {colour}),
              AllOf(failsWith("it holds no samples"), failsWith("1 stray file ('a.heic')")));
}

} // namespace
} // namespace quantlens::samples
