#pragma once

#include "core/drawing/Palette.h"

#include <QColor>

class QIcon;
class QLabel;

namespace quantlens::ui {

/// Gives the application its look. Call once, before any widget exists.
void applyStyle();

/// Keeps Qt's notes on what a windowless platform lacks out of stderr, which is for our messages.
void silencePlatformNotes();

inline QColor toQColor(drawing::Colour colour) {
  return QColor::fromRgb(colour);
}

/// One of resources/icons, by its name.
QIcon icon(const QString &name);

/// A label that never reads its text as markup. `role` picks its look in resources/light.qss.
QLabel *plainLabel(const QString &text = {}, const char *role = "");

} // namespace quantlens::ui
