#pragma once

#include "core/formats/samples/Array.h"
#include "core/support/Job.h"

#include <QImage>
#include <QStringList>

namespace quantlens::ui {

/// A look at a few samples, as the model would get them.
struct SamplePreview {
  struct Picture {
    QImage image;
    QString name;
    /// Empty without a label.
    QString label;
  };

  /// "200 samples in 10 classes".
  QString headline;
  std::vector<Picture> pictures;
  /// The values of each input, what was skipped, and how the other signatures fare.
  QStringList facts;
  /// Why the samples cannot be used; empty if they can.
  QString fault;
};

inline constexpr size_t previewedSamples = 5;
inline constexpr int previewSide = 124;

/// `source.path` is for the first signature. Reads files, so keep it off the window's thread.
/// Throws nothing but Cancelled.
SamplePreview previewSamples(const samples::Source &source,
                             std::span<const samples::SignatureInputs> signatures, const Job &job);

} // namespace quantlens::ui
