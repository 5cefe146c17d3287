#include "core/drawing/BandIndex.h"

namespace quantlens::drawing {
namespace {

size_t bandAt(double y) {
  constexpr double bandHeight = 512;
  return static_cast<size_t>(std::max(0.0, y) / bandHeight);
}

} // namespace

void BandIndex::add(const layout::Rect &rect) {
  bands_.resize(std::max(bands_.size(), bandAt(rect.bottom) + 1));
  for (size_t band = bandAt(rect.top); band <= bandAt(rect.bottom); ++band)
    bands_[band].push_back(static_cast<int>(rects_.size()));
  rects_.push_back(rect);
}

std::vector<int> BandIndex::within(const layout::Rect &area) const {
  std::vector<int> found;
  const size_t first = bandAt(area.top);
  for (size_t band = first; band <= bandAt(area.bottom) && band < bands_.size(); ++band)
    for (const int index : bands_[band]) {
      const bool isFirstSighting = band == std::max(first, bandAt(rects_[index].top));
      if (isFirstSighting && rects_[index].intersects(area))
        found.push_back(index);
    }
  return found;
}

} // namespace quantlens::drawing
