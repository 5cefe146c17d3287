#pragma once

#include "core/drawing/Palette.h"

#include <QColor>

#include <functional>

class QAbstractButton;
class QAction;
class QBoxLayout;
class QIcon;
class QLabel;
class QProgressBar;
class QPushButton;
class QScrollArea;
class QToolButton;
class QWidget;

namespace quantlens::ui {

/// Gives the application its look. Call once, before any widget exists.
void applyStyle();

/// Keeps Qt's notes on what a windowless platform lacks out of stderr, which is for our messages.
void silencePlatformNotes();

/// In the theme that is shown; light on any thread but the window's, as those paint only exports.
QColor toQColor(drawing::Colour colour);

/// One of resources/icons, by its name.
QIcon icon(const QString &name);

/// A label that never reads its text as markup. `role` picks its look in resources/window.qss.
QLabel *plainLabel(const QString &text = {}, const char *role = "");
void setRole(QWidget &widget, const char *role);
/// A wrapping label for what a PageWriter wrote.
QLabel *richLabel(const QString &name);

/// `name` is its object name and its icon's. `shortcut` may be empty.
QAction *makeAction(QWidget *owner, const char *name, const QString &text, const QString &hint,
                    const QString &shortcut, std::function<void()> perform);
/// Makes `button` do what `action` does, under words of its own.
void bind(QAbstractButton *button, QAction *action);
QToolButton *toolButton(QAction *action, Qt::ToolButtonStyle style = Qt::ToolButtonIconOnly);
QPushButton *pushButton(const QString &name, const QString &text);
QPushButton *buttonFor(QAction *action, const QString &text, const char *name = "");
/// A small button that looks like a link.
QAbstractButton *linkButton(const char *name, const QString &text);

QBoxLayout *headingRow(QLabel *heading, const QList<QWidget *> &links);
/// Fills `panel` with `content` below a bar of controls, and returns the bar's layout.
QBoxLayout *barAbove(QWidget &panel, QWidget *content);
/// Gives `area` a new, empty page that scrolls only up and down, and returns its layout.
QBoxLayout *scrollingColumn(QScrollArea &area);
/// `total` is 0 where the amount of work is unknown.
void showProgress(QProgressBar &bar, size_t done, size_t total);

} // namespace quantlens::ui
