#pragma once

#include "core/drawing/Palette.h"

#include <QColor>

#include <functional>

class QAbstractButton;
class QAction;
class QIcon;
class QLabel;
class QToolButton;
class QWidget;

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

/// `name` is its object name and its icon's.
QAction *makeAction(QWidget *owner, const char *name, const QString &text, const QString &hint,
                    const QString &shortcut, std::function<void()> perform);
/// Makes `button` do what `action` does, under words of its own.
void bind(QAbstractButton *button, QAction *action);
QToolButton *toolButton(QAction *action, Qt::ToolButtonStyle style = Qt::ToolButtonIconOnly);

} // namespace quantlens::ui
