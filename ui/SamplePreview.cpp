#include "ui/SamplePreview.h"

#include "core/formats/samples/Survey.h"
#include "core/support/Text.h"
#include "ui/Strings.h"

#include <QRegularExpression>

#include <set>

namespace quantlens::ui {
using namespace samples;

namespace {

/// Without the path and the command line's options: the dialog has controls for both.
QString faultOf(const Error &error, const Source &source) {
  QString text = QString(error.what()).remove(QRegularExpression(R"( \(--[^)]*\))"));
  if (const QString subject = toQt(source.path) + ": "; text.startsWith(subject))
    text.remove(0, subject.size());
  return text.left(1).toUpper() + text.mid(1) + (text.endsWith('.') ? "" : ".");
}

QString describeRange(quant::Range range) {
  return toQt(formatNumber(range.min, 3) + " to " + formatNumber(range.max, 3));
}

QImage thumbnailOf(const Image &image) {
  const QImage whole(image.rgba.data(), static_cast<int>(image.size.width),
                     static_cast<int>(image.size.height), QImage::Format_RGBA8888);
  // A small input's few pixels should show as such.
  const bool isSmall = std::max(whole.width(), whole.height()) < previewSide;
  return whole.convertToFormat(QImage::Format_RGB32)
      .scaled(previewSide, previewSide, Qt::KeepAspectRatio,
              isSmall ? Qt::FastTransformation : Qt::SmoothTransformation);
}

/// From all over a folder, but the first of an array: reaching its end may mean unpacking it all.
std::vector<Sample> readFew(SampleReader &reader, const Job &job) {
  std::vector<Sample> few = {reader.read(0)};
  const size_t count = std::min(reader.size(), previewedSamples);
  for (size_t index = 1; index < count; ++index) {
    job.throwIfCancelled();
    few.push_back(
        reader.read(few[0].name.empty() ? index : index * (reader.size() - 1) / (count - 1)));
  }
  return few;
}

SamplePreview look(SampleReader reader, bool isRandom, const Job &job) {
  const Contents contents = reader.contents();
  const size_t classes = std::set(reader.labels().begin(), reader.labels().end()).size();
  SamplePreview preview{toQt(formatCount(contents.count, isRandom ? "random input" : "sample"))};
  if (!isRandom)
    preview.headline += classes == 0   ? ", without labels"
                        : classes == 1 ? ", all of one class"
                                       : QString(" in %L1 classes").arg(classes);

  const std::vector<Sample> few = readFew(reader, job);
  for (const auto [index, input] : llvm::enumerate(reader.inputs())) {
    InputSurvey seen = InputSurvey::of(input);
    for (const Sample &sample : few)
      seen.add(sample.arrays[index], input);
    if (!isRandom)
      preview.facts +=
          QString("In %1 of them, '%2' gets values of %3%4.")
              .arg(QString::number(few.size()), toQt(printable(input.names.back())),
                   describeRange(seen.span),
                   seen.expected ? "; the model expects " + describeRange(*seen.expected) : "");
    if (!preview.pictures.empty() || !imageLayoutOf(input))
      continue;
    for (const Sample &sample : few) {
      const Image image = pictureOf(realValuesOf(sample.arrays[index], input), input,
                                    seen.expected.value_or(seen.span));
      preview.pictures.push_back({thumbnailOf(image), toQt(printable(sample.name)),
                                  sample.label ? QString("class %1").arg(*sample.label) : ""});
    }
  }
  for (const std::string &remark : contents.remarks)
    preview.facts += toQt(remark);
  return preview;
}

SamplePreview lookAtFirst(Source source, const std::vector<Input> &inputs, const Job &job) {
  QString fault;
  try {
    return look({source, inputs}, source.isRandom(), job);
  } catch (const Error &error) {
    fault = faultOf(error, source);
  }
  if (source.normalisation)
    return {.fault = fault};
  // If only a normalisation is missing, the images can be shown all the same.
  try {
    source.normalisation.emplace();
    std::vector<Input> plain = inputs;
    for (Input &input : plain)
      input.range = quant::Range{0, 255};
    SamplePreview preview = look({source, plain}, source.isRandom(), job);
    preview.facts.remove(0, std::ssize(inputs));
    preview.fault = fault;
    return preview;
  } catch (const Error &) {
    return {.fault = fault};
  }
}

void lookAtOther(Source source, const SignatureInputs &signature, SamplePreview &preview) {
  const QString name = "Signature '" + toQt(printable(signature.key)) + "'";
  const auto own = source.bySignature.find(signature.key);
  const bool hasOwn = own != source.bySignature.end();
  if (hasOwn)
    source.path = own->second;
  try {
    const size_t count = SampleReader(source, signature.inputs).size();
    if (!source.isRandom())
      preview.facts +=
          name + (hasOwn ? " has " + toQt(formatCount(count, "sample")) + " of its own."
                         : " takes the same samples.");
  } catch (const Error &error) {
    if (!hasOwn)
      preview.facts += name + " stays float until it has samples of its own.";
    else if (preview.fault.isEmpty())
      preview.fault = name + ": " + faultOf(error, source);
  }
}

} // namespace

SamplePreview previewSamples(const Source &source, std::span<const SignatureInputs> signatures,
                             const Job &job) {
  try {
    SamplePreview preview;
    if (source.isRandom() || !source.path.empty())
      preview = lookAtFirst(source, signatures.front().inputs, job);
    for (const SignatureInputs &signature : signatures.subspan(1)) {
      job.throwIfCancelled();
      lookAtOther(source, signature, preview);
    }
    return preview;
  } catch (const std::bad_alloc &) {
    return {.fault = "There is not enough memory for these samples."};
  }
}

} // namespace quantlens::ui
