#pragma once

#include "core/drawing/Legend.h"

class QString;

namespace quantlens::ui {

class GraphView;
class Workbench;

/// For the colours that the workbench's graph is shown in.
drawing::Legend legendOfColours(const Workbench &workbench);

/// By the extension, writes all graphs as SVG, or the shown one as PNG, coloured and folded as they
/// are in `view`. The work, and any failure, are the workbench's.
void exportGraph(Workbench &workbench, const GraphView &view, const QString &path);

} // namespace quantlens::ui
