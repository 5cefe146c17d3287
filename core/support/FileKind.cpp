#include "core/support/FileKind.h"

#include "core/support/Error.h"
#include "core/support/File.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fstream>

namespace quantlens {
namespace fs = std::filesystem;
using llvm::StringRef;

namespace {

std::string startOf(const fs::path &path) {
  std::error_code ignored;
  // Opening a pipe would wait for its writer.
  if (!fs::is_regular_file(path, ignored))
    return {};
  std::string start(1024, '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.read(start.data(), static_cast<std::streamsize>(start.size()));
  start.resize(stream.gcount());
  return start;
}

bool hasFlatBufferIdentifier(StringRef start, StringRef identifier) {
  return start.substr(4).starts_with(identifier);
}

bool isZip(StringRef start) {
  return start.starts_with("PK\3\4");
}

/// Field 1 is the format's version, where a SavedModel has 1, and field 2 the producer's name.
bool isOnnx(StringRef start) {
  return start.size() > 4 && start[0] == 0x08 && start[1] >= 3 && start[2] == 0x12 &&
         llvm::isAlpha(start[4]);
}

/// torch.save writes a zip archive of pickles or, before 1.6, a pickle that starts with a number.
bool isPyTorch(StringRef start) {
  if (isZip(start))
    return start.contains("/data.pkl") || start.contains("/data/0") || start.contains("/code/");
  return start.starts_with("\x80") && start.take_front(32).contains("\x6c\xfc\x9c\x46\xf9\x20");
}

/// A JSON object after its length in 8 bytes.
bool isSafetensors(StringRef start) {
  return start.substr(4).starts_with(StringRef("\0\0\0\0{\"", 6));
}

struct ForeignFormat {
  const char *name;
  const char *wayOn;
  bool (*startsLike)(StringRef start);
  /// For the files whose start says nothing.
  std::vector<StringRef> extensions;
};

constexpr const char *fromPyTorch =
    "load the model in PyTorch and convert it to .tflite, with a tool such as ai-edge-torch";
constexpr const char *fromKeras =
    "load it in Keras and write a SavedModel with model.export(FOLDER), or a .tflite with "
    "tf.lite.TFLiteConverter.from_keras_model";

const ForeignFormat *foreignFormatOf(const fs::path &path) {
  static const std::vector<ForeignFormat> formats = {
      {"an ONNX model",
       "convert it to .tflite first, with a tool such as onnx2tf",
       isOnnx,
       {".onnx"}},
      {"an ONNX Runtime model",
       "convert the .onnx file that it was made from to .tflite, with a tool such as onnx2tf",
       [](StringRef start) { return hasFlatBufferIdentifier(start, "ORTM"); }},
      {"a Keras model (HDF5)", fromKeras,
       [](StringRef start) { return start.starts_with("\x89HDF\r\n"); }},
      {"a Keras model",
       fromKeras,
       [](StringRef start) { return isZip(start) && start.contains("\"keras_version\""); },
       {".keras"}},
      {"a PyTorch file", fromPyTorch, isPyTorch, {".pt", ".pth", ".pt2", ".ptl"}},
      {"an ExecuTorch program", fromPyTorch,
       [](StringRef start) { return hasFlatBufferIdentifier(start, "ET12"); }},
      {"a safetensors file",
       "it holds weights but no graph, so load them into their model and convert that to .tflite",
       isSafetensors},
      {"a GGUF file",
       "it holds weights but no graph, so convert the model that it was made from to .tflite",
       [](StringRef start) { return start.starts_with("GGUF"); }},
      {"a NumPy file", "give it as the samples of a model",
       [](StringRef start) {
         return start.starts_with("\x93NUMPY") || (isZip(start) && start.contains(".npy"));
       }},
      {"an archive",
       "unpack it, and open the model inside",
       [](StringRef start) { return isZip(start) || start.starts_with("\x1f\x8b\x08"); },
       {".task", ".tar"}},
  };
  const std::string start = startOf(path);
  if (start.empty() || hasFlatBufferIdentifier(start, "TFL3"))
    return nullptr;
  const std::string extension = lowerCaseExtension(path);
  const auto found = llvm::find_if(formats, [&](const ForeignFormat &format) {
    return format.startsLike(start) || llvm::is_contained(format.extensions, extension);
  });
  return found == formats.end() ? nullptr : &*found;
}

} // namespace

bool isTfliteFile(const fs::path &path) {
  return hasFlatBufferIdentifier(startOf(path), "TFL3");
}

bool isForeignFile(const fs::path &path) {
  return foreignFormatOf(path) != nullptr;
}

void refuseForeignModel(const fs::path &path) {
  refusePlaceholder(path);
  if (const ForeignFormat *format = foreignFormatOf(path))
    fail("this is not a model that QuantLens reads, but {0}; {1}", format->name, format->wayOn);
}

void refusePlaceholder(const fs::path &path) {
  const std::string text = startOf(path);
  const StringRef start = StringRef(text).ltrim();
  if (start.starts_with("version https://git-lfs"))
    fail("this is a Git LFS pointer, not the file itself; fetch that with 'git lfs pull'");
  if (start.starts_with_insensitive("<!doctype html") || start.starts_with_insensitive("<html"))
    fail("this is a web page, not the file itself; download that by its raw link");
}

} // namespace quantlens
