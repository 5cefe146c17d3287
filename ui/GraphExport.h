#pragma once

#include "core/snapshot/Snapshot.h"

class QString;

namespace quantlens::ui {

class Workbench;

/// By the extension, writes all graphs as SVG, or `shownGraph` in its present colours as PNG. The
/// work, and any failure, are the workbench's.
void exportGraph(Workbench &workbench, snapshot::Index shownGraph, const QString &path);

} // namespace quantlens::ui
