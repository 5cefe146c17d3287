#include "core/snapshot/Comparison.h"

#include <algorithm>

namespace quantlens::snapshot {

double LayerError::worstLocalSqnrDb() const {
  double worst = noticedSqnrDb.value_or(local ? local->sqnrDb : highestSqnrDb);
  worst = std::min(worst, imposedSqnrDb.value_or(worst));
  for (const SliceError &slice : slices)
    worst = std::min(worst, slice.local.sqnrDb);
  return worst;
}

} // namespace quantlens::snapshot
