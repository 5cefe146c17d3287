#pragma once

class QAction;

namespace quantlens::ui {

class Beside;
class GraphPane;

/// Gives `pane` a second graph, linked to its own, and a title above each. They are shown while
/// anything is beside. `close` gets a button.
void addBesidePane(Beside &beside, GraphPane &pane, QAction *close);

} // namespace quantlens::ui
