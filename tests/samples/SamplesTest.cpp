#include "core/formats/samples/NpzWriter.h"
#include "core/formats/samples/Survey.h"
#include "tests/samples/SamplesFixture.h"

#include <cmath>
#include <random>

namespace quantlens::samples {
namespace {
using ::testing::ElementsAre;
using testing::failsWith;

TEST_F(Samples, TheBatchAxisIsOptional) {
  for (const std::string shape : {"2, 3", "2, 1, 3"}) {
    SampleReader reader(file(counting(shape, 6)), {input({1, 3})});
    ASSERT_EQ(reader.size(), 2U);
    EXPECT_THAT(reader.next()[0].shape, ElementsAre(1, 3));
    EXPECT_THAT(valuesOf(reader.next()[0]), ElementsAre(3, 4, 5));
  }
}

TEST_F(Samples, AnUnknownSizeTakesTheSamples) {
  EXPECT_THAT(SampleReader(file(counting("2, 5, 3", 30)), {input({-1, -1, 3})}).next()[0].shape,
              ElementsAre(1, 5, 3));
}

TEST_F(Samples, AnyTypeByteOrderAndVersionIsRead) {
  const std::vector<std::string> files = {npy("|u1", "1, 2", "\1\2"),
                                          npy(">i2", "1, 2", {0, 1, 0, 2}, false, 2),
                                          npy("<f2", "1L, 2L", bytesOf<uint16_t>({0x3C00, 0x4000})),
                                          npy("<f8", "1, 2", bytesOf<double>({1, 2}), false, 3),
                                          npy("<u8", "1, 2", bytesOf<uint64_t>({1, 2}))};
  for (const std::string &contents : files) {
    const Array array = SampleReader(file(contents), {input({1, 2})}).next()[0];
    EXPECT_EQ(array.type, ElementType::Float32);
    EXPECT_THAT(valuesOf(array), ElementsAre(1, 2));
  }
}

TEST_F(Samples, FortranOrderIsReadInTilesOfAnySize) {
  std::vector<int32_t> stored;
  for (int column = 0; column < 3; ++column)
    for (int row = 0; row < 2; ++row)
      for (int sample = 0; sample < 5; ++sample)
        stored.push_back(sample * 6 + row * 3 + column);
  const fs::path path = npz({{"x", npy("<i4", "5, 2, 3", bytesOf(stored), true)}});
  for (const size_t tileBytes : {1, 80, 1000}) {
    SampleCursor cursor(listArrays(path).front(), 5, tileBytes);
    for (int n = 0; !cursor.atEnd(); n += 6)
      EXPECT_THAT(valuesOf({cursor.type(), {}, cursor.next()}),
                  ElementsAre(n, n + 1, n + 2, n + 3, n + 4, n + 5));
  }
}

TEST_F(Samples, ArraysBindByAnyOfAnInputsNames) {
  const fs::path path = npz({{"a", counting("2,", 2, 10)},
                             {"b:0", counting("2,", 2, 20)},
                             {"notes", npy("|O", "1,", "")},
                             {"y", counting("2,", 2)}});
  const std::vector<Array> sample =
      SampleReader(path, {{{"b:0", "b"}}, {{"a:0", "a"}}, {{"y"}}}).next();
  EXPECT_THAT(valuesOf(sample[0]), ElementsAre(20));
  EXPECT_THAT(valuesOf(sample[1]), ElementsAre(10));
  EXPECT_THAT(valuesOf(sample[2]), ElementsAre(0));
  EXPECT_THAT(readingAll(path, {{{"a"}}, {{"c:0", "c"}}}),
              failsWith("no array is named after input 'c:0' or 'c'; found 'a', 'b:0', 'notes'"));
}

TEST_F(Samples, LabelsDoNotCountAsASecondArray) {
  const std::string x = counting("2, 3", 6);
  EXPECT_EQ(SampleReader(npz({{"x", x}, {"y", counting("2,", 2)}}), {input({1, 3})}).size(), 2U);
  EXPECT_EQ(SampleReader(npz({{"y", x}}), {input({1, 3})}).size(), 2U);
  EXPECT_THAT(readingAll(npz({{"x", x}, {"y", counting("3,", 3)}}), {input({1, 3})}),
              failsWith("array 'y' holds 3 labels for 2 samples"));
}

TEST_F(Samples, LabelsAreClassNumbersOrOneHotRows) {
  const auto withLabels = [&](const std::string &y) {
    return SampleReader(npz({{"x", counting("2, 3", 6)}, {"y", y}}), {input({1, 3})});
  };
  for (const std::string &y :
       {npy("<i8", "2,", bytesOf<int64_t>({2, 0})), npy("<f4", "2, 1", bytesOf<float>({2, 0})),
        npy("|b1", "2, 3", {0, 0, 1, 1, 0, 0}),
        npy("<f8", "2, 1, 3", bytesOf<double>({0.05, 0.05, 0.9, 0.9, 0.05, 0.05}))}) {
    EXPECT_TRUE(withLabels(y).contents().hasLabels);
    EXPECT_THAT(labelsOf(withLabels(y)), ElementsAre(2, 0));
  }
  for (const std::string &y : {counting("2,", 2, 0.5), counting("2, 2, 2", 8), npy("<U3", "2,", ""),
                               npy("|u1", "2, 3", {0, 1, 1, 1, 0, 0})}) {
    EXPECT_FALSE(withLabels(y).contents().hasLabels);
    EXPECT_THAT(withLabels(y).contents(), remarks("it gives no labels"));
  }
}

TEST_F(Samples, OneInputTakesTheOnlyArrayThatFits) {
  const std::string x = counting("2, 3", 6);
  EXPECT_THAT(SampleReader(npz({{"a", counting("2,", 2)}, {"b", x}}), {input({1, 3})}).contents(),
              remarks("Array 'b' feeds input 'image'"));
  EXPECT_THAT(readingAll(npz({{"train", x}, {"test", x}}), {input({1, 3})}),
              failsWith("no array is named after input 'image'; found 'test', 'train'"));
  EXPECT_THAT(readingAll(npz({{"a", counting("2,", 2)}, {"b", counting("2, 3, 2, 2", 24)}}),
                         {input({1, 2, 2, 3})}),
              failsWith("channels-first (NCHW)"));
}

TEST_F(Samples, AnyOrderOfReadingGivesTheSameSamples) {
  constexpr int count = 40;
  std::vector<float> interleaved;
  for (int column = 0; column < 3; ++column)
    for (int sample = 0; sample < count; ++sample)
      interleaved.push_back(static_cast<float>(sample * 3 + column));
  const std::string plain = counting("40, 3", count * 3);
  std::mt19937 random(1);
  for (const fs::path &path :
       {file(plain), npz({{"x", plain}}), npz({{"x", plain}}, ZIP_CM_STORE, "stored.npz"),
        folder.write("f.npy", npy("<f4", "40, 3", bytesOf(interleaved), true)),
        folder.write("raw.bin", plain.substr(plain.size() - sizeof(float) * count * 3))}) {
    SampleReader reader(path, {input({1, 3})});
    ASSERT_EQ(reader.size(), size_t{count});
    for (int trial = 0; trial < 100; ++trial) {
      const size_t sample = random() % count;
      ASSERT_THAT(valuesOf(reader.read(sample).arrays[0]),
                  ElementsAre(sample * 3, sample * 3 + 1, sample * 3 + 2))
          << path;
    }
  }
}

TEST_F(Samples, RandomInputsSuitTheirInputAndRepeat) {
  const Input pixels{{"pixels"}, ElementType::UInt8, Shape{1, 8, 8, 3}};
  const Input quantized{{"q"}, ElementType::Int8, Shape{-1, 100}, true, quant::Range{10, 20}};
  const Input ids{.names = {"ids"}, .type = ElementType::Int64, .shape = Shape{99}, .tableSize = 7};
  const Input positive{.names = {"power"}, .shape = Shape{200}, .mustBePositive = true};
  const SampleReader reader(Source{.randomCount = 50},
                            {pixels, quantized, ids, positive, input({1, 200}),
                             input({30}, ElementType::Int32), input({30}, ElementType::Bool)});
  const auto reopened = [&] { return SampleReader(Source{.randomCount = 50}, reader.inputs()); };
  const Survey seen = survey(reopened());
  EXPECT_EQ(seen.distinctCount, 50U);
  const std::vector<quant::Range> spans = {{0, 255}, {10, 20}, {0, 6}, {0.01, 1},
                                           {-1, 1},  {0, 1},   {0, 1}};
  for (const auto [input, span] : llvm::zip_equal(seen.inputs, spans)) {
    EXPECT_NEAR(input.span.min, span.min + 0.01, 0.0101) << input.name;
    EXPECT_NEAR(input.span.max, span.max - 0.01, 0.0101) << input.name;
  }
  const std::vector<Array> first = reopened().read(3).arrays;
  EXPECT_THAT(first[1].shape, ElementsAre(1, 100));
  EXPECT_EQ(valuesOf(first[4]), valuesOf(reopened().read(3).arrays[4]));
  EXPECT_NE(valuesOf(first[5]), valuesOf(first[6]));
}

TEST_F(Samples, ASurveyCountsDuplicatesAndGivesRealValues) {
  const Input quantized{{"x"}, ElementType::Int8, Shape{2}, true, quant::Range{0, 510}};
  const Survey seen =
      survey({file(npy("|i1", "3, 2", bytesOf<int8_t>({-127, 0, 1, 2, -127, 0}))), {quantized}});
  EXPECT_EQ(seen.count, 3U);
  EXPECT_EQ(seen.distinctCount, 2U);
  EXPECT_EQ(seen.inputs[0].span, (quant::Range{2, 260}));
  EXPECT_EQ(seen.inputs[0].expected, quantized.range);
}

TEST_F(Samples, AFolderIsReadInNaturalOrder) {
  folder.write("s10.npy", counting("2, 2", 4, 4));
  folder.write("s9.npy", counting("1, 2", 2, 2));
  folder.write("s1.npy", counting("2,", 2));
  folder.write("README.txt", "not a sample");
  SampleReader reader(folder.path(), {input({1, 2})});
  ASSERT_EQ(reader.size(), 4U);
  for (int n = 0; n < 8; n += 2)
    EXPECT_THAT(valuesOf(reader.next()[0]), ElementsAre(n, n + 1));
}

TEST_F(Samples, AQuantizedInputTakesItsOwnTypeOrFloats) {
  const Input quantized{{"x"}, ElementType::Int8, Shape{1}, true};
  EXPECT_EQ(SampleReader(file(npy("|i1", "1,", "\1")), {quantized}).next()[0].type,
            ElementType::Int8);
  EXPECT_EQ(SampleReader(file(counting("1,", 1, 0.5)), {quantized}).next()[0].type,
            ElementType::Float32);
  EXPECT_THAT(readingAll(file(counting("1,", 1, 0.5)), {input({1}, ElementType::Int32)}),
              failsWith("it holds 0.5, which an input of type int32 cannot take"));
}

TEST_F(Samples, EachBadFileIsNamedWithItsCause) {
  const std::string good = counting("2, 2, 2, 3", 24);
  std::vector<double> values(24);
  const auto holding = [&](double value) {
    values.back() = value;
    return npy("<f8", "2, 2, 2, 3", bytesOf(values));
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "the file is empty"},
      {"GIF89a....", "not a NumPy file"},
      {"PK\3\4 and no more", "the archive is truncated or damaged"},
      {good.substr(0, 20), "the file is truncated"},
      {good.substr(0, good.size() - 1), "the file is truncated: float32 values of shape 2x2x2x3"},
      {npy("|O", "2,", ""), "pickled Python objects"},
      {npy("<c8", "2,", ""), "its dtype is '<c8'"},
      {npy("<f4", "9999999999, 9999999999", ""), "header is damaged"},
      {npy("<f4", "2,", "", false, 9), "version is 9"},
      {counting("0, 2, 2, 3", 0), "holds no samples"},
      {counting("", 1), "is a single number"},
      {counting("2, 12", 24), "2 samples of shape 12, but input 'image' needs 1x2x2x3"},
      {counting("2, 3, 2, 2", 24), "channels-first (NCHW)"},
      {counting("2, 2, 3", 12), "the first axis must count samples"},
      {holding(NAN), "array 'x', sample 1: it holds NaN"},
      {holding(-INFINITY), "array 'x', sample 1: it holds infinity"},
      {holding(1e300), "which an input of type float32 cannot take"}};
  for (const auto &[contents, cause] : cases)
    EXPECT_THAT(readingAll(file(contents), {input({1, 2, 2, 3})}),
                AllOf(failsWith(cause), failsWith("x.npy: ")));
  EXPECT_THAT(readingAll(folder / "absent.npz", {input({1})}),
              failsWith("absent.npz: cannot be read"));
  EXPECT_THAT(
      readingAll(npz({{"a", counting("2,", 2)}, {"b", counting("3,", 3)}}), {{{"a"}}, {{"b"}}}),
      failsWith("array 'b' holds 3 samples, but array 'a' holds 2"));
}

TEST_F(Samples, AFlippedBitInAnArchiveIsNoticed) {
  std::string archive = testing::contentsOf(npz({{"x", counting("9,", 9)}}, ZIP_CM_STORE));
  archive[archive.find(bytesOf<float>({8}))] ^= 1;
  EXPECT_THAT(readingAll(file(archive), {input({1})}), failsWith("the archive is damaged"));
}

TEST_F(Samples, RandomDamageGivesAnErrorAtWorst) {
  const std::string plain = counting("4, 3", 12);
  const std::string archive = testing::contentsOf(npz({{"x", plain}}));
  std::mt19937 random(1);
  int refusals = 0;
  for (int trial = 0; trial < 600; ++trial) {
    std::string damaged = trial % 2 == 0 ? plain : archive;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      readingAll(file(damaged), {input({-1, -1})})();
    } catch (const Error &) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 200);
}

Array row(const std::vector<int32_t> &values) {
  const std::string bytes = bytesOf(values);
  return {ElementType::Int32,
          {std::ssize(values)},
          Bytes::copyOf({reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()})};
}

TEST_F(Samples, WrittenArraysReadBackWhateverOrderTheyCameIn) {
  const std::vector<std::string> names = {"dense/out:0", "empty"};
  const auto write = [&](const std::string &name, const std::vector<int32_t> &order) {
    writeNpz(folder / name, names, order.size(), [&](PutSample put) {
      for (const int32_t sample : order)
        put(sample, std::vector{row({sample, -sample}), row({})});
    });
    return testing::contentsOf(folder / name);
  };
  EXPECT_EQ(write("a.npz", {0, 1, 2}), write("b.npz", {2, 0, 1}));
  SampleReader reader(folder / "b.npz", {{{names[0]}}, {{names[1]}}});
  for (int sample = 0; sample < 3; ++sample)
    EXPECT_THAT(valuesOf(reader.next()[0]), ElementsAre(sample, -sample));
}

TEST_F(Samples, AFailedWriteLeavesTheOldFile) {
  const fs::path path = folder.write("out.npz", "old");
  const auto write = [&] {
    writeNpz(path, std::vector<std::string>{"t"}, 2, [](PutSample put) {
      put(0, std::vector{row({1})});
      put(1, std::vector{row({1, 2})});
    });
  };
  EXPECT_THAT(write, failsWith("tensor 't' has shape 1 for one sample and 2 for another"));
  EXPECT_EQ(testing::contentsOf(path), "old");
}

} // namespace
} // namespace quantlens::samples
