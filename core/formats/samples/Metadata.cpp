#include "core/formats/samples/Metadata.h"

// As in tflite/Wire.h: a program must have one definition of the verifier.
#define FLATBUFFERS_TRACK_VERIFIER_BUFFER_SIZE
#include "core/formats/samples/Metadata_generated.h"

#include <cmath>

namespace quantlens::samples {

static std::optional<Normalisation> normalisationIn(const metadata::Scaling &scaling) {
  const auto isUsable = [](const flatbuffers::Vector<float> *list) {
    return list && (list->size() == 1 || list->size() == 3);
  };
  if (!isUsable(scaling.means()) || !isUsable(scaling.deviations()))
    return std::nullopt;
  Normalisation stated;
  for (unsigned channel = 0; channel < stated.mean.size(); ++channel) {
    stated.mean[channel] = scaling.means()->Get(channel % scaling.means()->size());
    stated.deviation[channel] = scaling.deviations()->Get(channel % scaling.deviations()->size());
    if (!std::isfinite(stated.mean[channel]) || !std::isnormal(stated.deviation[channel]) ||
        stated.deviation[channel] < 0)
      return std::nullopt;
  }
  return stated;
}

static std::optional<Normalisation> normalisationOf(const metadata::Port &port) {
  if (port.steps())
    for (const metadata::Step *step : *port.steps())
      if (const metadata::Scaling *scaling = step->processing_as_Scaling())
        return normalisationIn(*scaling);
  return std::nullopt;
}

std::vector<std::optional<Normalisation>> statedNormalisations(const Bytes &entry) {
  const Bytes aligned = Bytes::copyOf(entry.span());
  flatbuffers::Verifier verifier(aligned.data(), aligned.size());
  if (!metadata::VerifyModelBuffer(verifier))
    return {};
  const auto *graphs = metadata::GetModel(aligned.data())->graphs();
  std::vector<std::optional<Normalisation>> stated;
  if (graphs && graphs->size() > 0 && graphs->Get(0)->inputs())
    for (const metadata::Port *port : *graphs->Get(0)->inputs())
      stated.push_back(normalisationOf(*port));
  return stated;
}

} // namespace quantlens::samples
