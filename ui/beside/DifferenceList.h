#pragma once

#include "core/snapshot/Differences.h"

#include <QWidget>

class QTabWidget;

namespace quantlens::ui {

class Beside;

/// "only left", "type".
QString wordFor(snapshot::Aspect aspect);

/// Gives `tabs` one more while anything is beside: all that differs, value against value.
void addDifferenceList(Beside &beside, QTabWidget &tabs);

/// The count, a legend whose entries switch their marks on and off, and buttons for `moves`.
QWidget *makeDifferenceBar(Beside &beside, const QList<QAction *> &moves);

} // namespace quantlens::ui
