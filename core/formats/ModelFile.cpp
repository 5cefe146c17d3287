#include "core/formats/ModelFile.h"

#include "core/formats/mlir/MlirText.h"
#include "core/formats/tensorflow/Import.h"
#include "core/formats/tflite/Export.h"
#include "core/formats/tflite/Import.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/FileKind.h"
#include "core/support/Parallel.h"

namespace quantlens::formats {

mlir::OwningOpRef<mlir::ModuleOp> readModel(const std::filesystem::path &path,
                                            mlir::MLIRContext *context,
                                            const ImportOptions &options, const Job &job) {
  const CancelScope cancellable(job);
  concerning(path.string(), [&] { refuseForeignModel(path); });
  if (tensorflow::isTensorFlowPath(path) && !isTfliteFile(path))
    return tensorflow::importModel(path, options, context);
  const Bytes file = readFile(path);
  return concerning(path.string(), [&] {
    if (file.empty())
      fail("the file is empty");
    if (!options.inputs.empty() || !options.outputs.empty() || !options.inputShapes.empty())
      fail("inputs, outputs and input shapes can be chosen only for a TensorFlow graph");
    if (tflite::isTflite(file))
      return tflite::importModel(file, context, job);
    if (lowerCaseExtension(path) != ".mlir")
      fail("this is not a model that QuantLens reads: it lacks the .tflite identifier TFL3, and "
           "its name does not end in .mlir, .pb or .pbtxt");
    return mlir_text::importModel(file, context);
  });
}

Format outputFormatOf(const std::filesystem::path &path) {
  const std::string extension = lowerCaseExtension(path);
  if (extension == ".tflite")
    return Format::Tflite;
  if (extension != ".mlir")
    fail("{0}: the name must end in .tflite or .mlir, which chooses the format", path.string());
  return Format::Mlir;
}

void writeModel(mlir::ModuleOp module, const std::filesystem::path &path, const Job &job,
                UseReadBack use) {
  const Format format = outputFormatOf(path);
  const auto write = [&](llvm::raw_ostream &out) {
    concerning(path.string(), [&] {
      if (format == Format::Tflite)
        tflite::exportModel(module, out, job);
      else
        mlir_text::exportModel(module, out);
    });
  };
  writeFileAtomically(path, write, [&](const WrittenFile &file) {
    if (format == Format::Tflite)
      concerning(path.string() + ": not written, because it does not read back as it should",
                 [&] { readBack(module, file, job, use); });
    else if (use)
      use(module, file.bytes.size());
  });
}

} // namespace quantlens::formats
