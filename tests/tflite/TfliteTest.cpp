#include "core/formats/mlir/MlirText.h"
#include "core/formats/tflite/Export.h"
#include "core/formats/tflite/Import.h"
#include "core/ir/Dialects.h"
#include "core/support/ElementType.h"
#include "tests/testing/Testing.h"

#include <flatbuffers/idl.h>
#include <llvm/ADT/StringExtras.h>
#include <zip.h>

#include <random>

// Models are written and compared as JSON by FlatBuffers' own parser, which shares no code with our
// importer and exporter.
namespace quantlens::tflite {
namespace {
using ::testing::ElementsAre;
using testing::failsWith;
using ::testing::HasSubstr;

class Schema {
public:
  /// With `addition` in front of the text `before`, as a later version of the format might have.
  explicit Schema(const std::string &before = "root_type", const std::string &addition = "") {
    std::string text = testing::contentsOf(testing::sourcePath("core/formats/tflite/Wire.fbs"));
    EXPECT_TRUE(parser_.Parse(text.insert(text.find(before), addition).c_str())) << parser_.error_;
  }

  std::string pack(const std::string &json) {
    EXPECT_TRUE(parser_.Parse(json.c_str())) << parser_.error_;
    return {reinterpret_cast<char *>(parser_.builder_.GetBufferPointer()),
            parser_.builder_.GetSize()};
  }

  std::string unpack(const std::string &file) const {
    std::string json;
    flatbuffers::GenerateText(parser_, file.data(), &json);
    return json;
  }

private:
  flatbuffers::Parser parser_;
};

Bytes bytesOf(const std::string &text) {
  return Bytes::copyOf(llvm::arrayRefFromStringRef(text));
}

std::string written(mlir::ModuleOp module, bool asText = false) {
  std::string file;
  llvm::raw_string_ostream out(file);
  if (asText)
    mlir_text::exportModel(module, out);
  else
    exportModel(module, out);
  return file;
}

/// Also checks that the way through MLIR text gives the same bytes.
std::string converted(const std::string &file) {
  const auto context = ir::makeContext();
  const auto module = importModel(bytesOf(file), context.get());
  const auto otherContext = ir::makeContext();
  const auto parsed =
      mlir_text::importModel(bytesOf(written(*module, /*asText=*/true)), otherContext.get());
  std::string direct = written(*module);
  EXPECT_TRUE(direct == written(*parsed));
  return direct;
}

void expectLossless(const std::string &json) {
  Schema schema;
  const std::string file = schema.pack(json);
  EXPECT_EQ(schema.unpack(converted(file)), schema.unpack(file));
}

/// A graph with no ops around the given tensors.
std::string modelOf(const std::string &tensors, const std::string &rest = "buffers: [{}]") {
  return "{version: 3, operator_codes: [], subgraphs: [{tensors: [" + tensors +
         "], inputs: [], outputs: [0], operators: []}], " + rest + "}";
}

TEST(Tflite, KeepsEveryTensorType) {
  for (int type = 0; type <= elementTypeCount; ++type)
    expectLossless(modelOf(formatted(R"({{shape: [4], type: {0}, buffer: 1, name: "t"})", type),
                           "buffers: [{}, {data: [1, 0, 255, 128]}]"));
}

TEST(Tflite, KeepsSoundAndBrokenQuantization) {
  for (const char *quantization : {
           "scale: [0.5], zero_point: [-3]",
           "scale: [0.5], zero_point: [0], quantized_dimension: 1, min: [-1], max: [1]",
           "scale: [0.5, 0.25, 1e-40], zero_point: [0, 1, 2], quantized_dimension: 1",
           "scale: [0.5, 0.25], zero_point: [0, 0], quantized_dimension: 3",
           "scale: [0, nan], zero_point: [0, 0]",
           "scale: [1], zero_point: [70000]",
           "scale: [1, 2]",
           "details_type: CustomQuantization, details: {custom: [1, 2]}",
           "details_type: BlockwiseQuantization, details: {zero_points: -1, block_size: 32}",
           "details_type: MultiAxisQuantization, details: {quantized_dimensions: [0, 1]}",
       })
    for (const char *type : {"INT8", "UINT8", "INT4", "INT2", "INT16", "INT32", "INT64", "FLOAT32"})
      expectLossless(modelOf(formatted(
          R"({{shape: [2, 3], type: {0}, name: "", quantization: {{{1}}})", type, quantization)));
}

TEST(Tflite, KeepsShapesSparsityAndSharedBuffers) {
  expectLossless(modelOf(R"(
      {shape: [1, 7], shape_signature: [-1, -1], name: "a\n\"b\"", has_rank: true},
      {shape: [2], shape_signature: [2], name: "same", buffer: 1},
      {shape: [8], name: "same", buffer: 1, type: UINT8, is_variable: true},
      {shape: [], name: "", type: VARIANT, variant_tensors: [{shape: [3], type: INT32}]},
      {shape: [-4], name: "", external_buffer: 5},
      {shape: [4, 4], name: "", buffer: 2, sparsity: {traversal_order: [0, 1], dim_metadata: [
          {dense_size: 4},
          {format: SPARSE_CSR, array_segments_type: Uint16Vector, array_segments: {values: [0, 60000]},
           array_indices_type: Uint8Vector, array_indices: {values: [200]}}]}})",
                         R"(description: "text", metadata_buffer: [3],
      buffers: [{}, {data: [1, 2, 3, 4, 5, 6, 7, 8]}, {data: [0, 0, 0, 1]}, {data: [9]}, {data: [7]}],
      metadata: [{name: "twice", buffer: 4}, {name: "twice"}],
      external_buffer_groups: [{name: "weights.bin"}], external_buffers: [{id: 5, length: 9}])"));
}

const char *const oddGraph = R"({version: 3, buffers: [{}, {data: [1, 0, 0, 0]}],
  operator_codes: [
    {deprecated_builtin_code: 32, builtin_code: CUSTOM, custom_code: "My\"Op"},
    {deprecated_builtin_code: 119, builtin_code: WHILE, version: 9},
    {deprecated_builtin_code: 127, builtin_code: 4000},
    {deprecated_builtin_code: 114, builtin_code: QUANTIZE}],
  subgraphs: [
    {name: "first", inputs: [0, 0], outputs: [1, 0, 1], debug_metadata_index: 2,
     tensors: [{shape: [1], name: "in"}, {shape: [1], name: "twice", buffer: 1},
               {shape: [0], name: "scratch"}, {shape: [1], name: "late"}],
     operators: [
       {inputs: [0, -1, 3], outputs: [1], custom_options: [0, 255], intermediates: [2],
        mutating_variable_inputs: [false, true]},
       {opcode_index: 1, inputs: [1], outputs: [1], builtin_options_type: WhileOptions,
        builtin_options: {cond_subgraph_index: 1, body_subgraph_index: 77}},
       {opcode_index: 2, inputs: [], outputs: [3, -1], builtin_options_type: PadOptions,
        builtin_options: {}, debug_metadata_index: 0},
       {opcode_index: 3, inputs: [0, 0], outputs: []}]},
    {name: "main", inputs: [], outputs: [], tensors: [], operators: []}],
  signature_defs: [
    {signature_key: "sound", inputs: [{name: "x"}], outputs: [{name: "y", tensor_index: 1}]},
    {signature_key: "stray", inputs: [{name: "x", tensor_index: 3}], outputs: []},
    {signature_key: "lost", inputs: [], outputs: [{name: "y", tensor_index: 8}], subgraph_index: 6}]})";

TEST(Tflite, KeepsGraphsThatTheRuntimeRefuses) {
  expectLossless(oddGraph);
}

TEST(Tflite, KeepsLargeDataThatItWritesBehindTheTables) {
  std::string buffers;
  for (const size_t size : {1025, 3, 4099})
    buffers += "{data: [" + llvm::join(std::vector(size, std::to_string(size % 256)), ",") + "]},";
  expectLossless(modelOf(R"({shape: [1025], type: UINT8, buffer: 1, name: "a"},
                            {shape: [3], type: UINT8, buffer: 2, name: "b"},
                            {shape: [4099], type: UINT8, buffer: 3, name: "c"})",
                         "buffers: [{}, " + buffers + "]"));
}

TEST(Tflite, KeepsDataStoredByOffset) {
  Schema schema;
  std::string file = schema.pack(modelOf(R"({shape: [6], type: UINT8, buffer: 1, name: "t"})",
                                         "buffers: [{}, {offset: 1000, size: 6}]"));
  file.resize(1000);
  const std::string result = converted(file + "abcdef");
  EXPECT_GE(result.size() - result.find("abcdef"), 6U + 16);
  EXPECT_THAT(schema.unpack(result), HasSubstr(formatted("offset: {0},", result.find("abcdef"))));
  EXPECT_THAT([&] { converted(file + "abc"); }, failsWith("truncated"));
}

std::string zipWithLabels(const testing::ScratchFolder &folder) {
  zip_t *archive = zip_open((folder / "labels.zip").c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, "labels.txt", zip_source_buffer(archive, "cat", 3, 0), 0);
  zip_close(archive);
  return testing::contentsOf(folder / "labels.zip");
}

TEST(Tflite, KeepsAnAppendedZip) {
  const testing::ScratchFolder folder;
  const std::string zip = zipWithLabels(folder);
  const std::string file = Schema().pack(oddGraph) + zip;
  EXPECT_TRUE(converted(file).ends_with(zip));
  EXPECT_THAT([&] { converted(file.substr(0, file.size() - 9)); }, failsWith("cut short"));
}

TEST(Tflite, NamesWhatANewerFileWouldLose) {
  Schema newer("\n}\n\ntable StablehloGather", "\n  novelty: int;");
  const auto context = ir::makeContext();
  auto lossesOf = [&](const std::string &tensor) {
    return exportLosses(*importModel(bytesOf(newer.pack(modelOf(tensor))), context.get()));
  };
  EXPECT_THAT(lossesOf("{novelty: 1}"), ElementsAre(HasSubstr("field 11 of Tensor")));
  EXPECT_THAT(lossesOf("{novelty: 0}"), ElementsAre());
}

TEST(Tflite, ReadingCanBeCancelled) {
  const std::stop_source stop;
  stop.request_stop();
  const auto context = ir::makeContext();
  EXPECT_THROW(importModel(bytesOf(Schema().pack(oddGraph)), context.get(), {stop.get_token(), {}}),
               Cancelled);
}

TEST(Tflite, TruncatedAndMutatedFilesGiveAnErrorOrAModel) {
  const std::string file =
      testing::contentsOf(testing::sourcePath("resources/samples/digits_cnn.tflite"));
  const auto context = ir::makeContext();
  for (size_t size = 0; size + 4 < file.size(); size += 211)
    EXPECT_THROW(importModel(bytesOf(file.substr(0, size)), context.get()), Error) << size;

  std::mt19937 random(3);
  int opened = 0;
  const std::string odd = Schema().pack(oddGraph);
  for (int trial = 0; trial < 1500; ++trial) {
    std::string mutated = odd;
    mutated[random() % mutated.size()] = static_cast<char>(trial % 2 ? random() : random() % 8);
    const ::testing::ScopedTrace trace(__FILE__, __LINE__, trial);
    mlir::OwningOpRef<mlir::ModuleOp> module;
    try {
      module = importModel(bytesOf(mutated), context.get());
    } catch (const Error &) {
      continue;
    }
    ++opened;
    const std::string once = written(*module);
    EXPECT_TRUE(written(*importModel(bytesOf(once), context.get())) == once);
  }
  EXPECT_GT(opened, 300);
}

} // namespace
} // namespace quantlens::tflite
