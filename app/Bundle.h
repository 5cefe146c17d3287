#pragma once

namespace quantlens::app {

/// In the relocatable archive, points Qt at the plugins and fonts that came with the program.
/// Anywhere else it does nothing. Call it before any use of Qt.
void useBundledFiles();

} // namespace quantlens::app
