#pragma once

#include <QIcon>

#include <functional>

/// Icons that are painted when they are shown, so they follow the theme and the screen's density.
namespace quantlens::ui {

/// Fills a square whose side is `pixels`.
using IconPainter = std::function<void(QPainter &painter, int pixels)>;

QIcon paintedIcon(IconPainter paint);
/// The file holds the light theme's colours. The icon is null if there is no such file.
QIcon svgIcon(const QString &path);

} // namespace quantlens::ui
