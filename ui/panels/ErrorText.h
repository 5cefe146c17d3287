#pragma once

#include "core/snapshot/Comparison.h"
#include "ui/panels/PageWriter.h"

/// The words and rich text for measured error. Links are node ids.
namespace quantlens::ui {

struct Diagnosis;
struct Document;

/// One sentence, for as long as the diagnosis has no errors.
std::string whyNotMeasured(const Document &document, const Diagnosis &diagnosis);

/// The figure on its colour of the heat map.
Markup heatChip(double sqnrDb);
Markup linkTo(const snapshot::LayerError &layer);

std::string aboutComparison(const snapshot::Comparison &comparison, const Document &document);
std::string aboutLayer(const snapshot::LayerError &layer, const snapshot::Comparison &comparison);
std::string aboutWeights(const snapshot::LayerError &layer, const snapshot::Comparison &comparison);
/// For a node without figures.
std::string aboutUnmeasured(const snapshot::Node &node, const snapshot::Comparison &comparison);
/// Each of `layers` on one line, the worst first.
std::string aboutLayers(std::vector<const snapshot::LayerError *> layers,
                        const snapshot::Comparison &comparison);

} // namespace quantlens::ui
