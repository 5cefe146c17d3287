#include "core/formats/samples/Metadata.h"

// As in tflite/Wire.h: a program must have one definition of the verifier.
#define FLATBUFFERS_TRACK_VERIFIER_BUFFER_SIZE
#include "core/formats/samples/Metadata_generated.h"

#include <llvm/ADT/StringRef.h>
#include <zip.h>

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

std::string classListIn(const Bytes &archive) {
  constexpr uint64_t longestList = 1 << 22;
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> source(
      zip_source_buffer_create(archive.data(), archive.size(), 0, nullptr), zip_source_free);
  const std::unique_ptr<zip_t, decltype(&zip_discard)> zip(
      zip_open_from_source(source.get(), ZIP_RDONLY, nullptr), zip_discard);
  if (!zip)
    return "";
  // The archive has taken over the one reference that there was.
  zip_source_keep(source.get());
  std::vector<zip_stat_t> lists;
  for (int64_t index = 0; index < zip_get_num_entries(zip.get(), 0); ++index)
    if (zip_stat_t entry; zip_stat_index(zip.get(), index, 0, &entry) == 0 &&
                          llvm::StringRef(entry.name).contains_insensitive("label"))
      lists.push_back(entry);
  if (lists.size() != 1 || lists[0].size > longestList)
    return "";
  std::string text(lists[0].size, '\0');
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(zip.get(), lists[0].index, 0), zip_fclose);
  return file && zip_fread(file.get(), text.data(), text.size()) == std::ssize(text) ? text : "";
}

} // namespace quantlens::samples
