#include "ui/Icons.h"

#include "ui/Style.h"
#include "ui/Themes.h"

#include <QBuffer>
#include <QFile>
#include <QIconEngine>
#include <QImageReader>
#include <QPainter>

#include <map>

namespace quantlens::ui {
namespace {

constexpr drawing::Colour stroke{0x3a4656, 0xc5cdd8};

class PaintedIcon : public QIconEngine {
public:
  explicit PaintedIcon(IconPainter paint) : paint_(std::move(paint)) {}

  QIconEngine *clone() const override { return new PaintedIcon(paint_); }

  QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const int pixels = std::min(size.width(), size.height());
    QPixmap &picture = pictures_[{pixels, mode, Themes::isDark()}];
    if (picture.isNull() && pixels > 0) {
      picture = QPixmap(pixels, pixels);
      picture.fill(Qt::transparent);
      QPainter painter(&picture);
      painter.setOpacity(mode == QIcon::Disabled ? 0.35 : 1);
      paint_(painter, pixels);
    }
    return picture;
  }

  void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override {
    const int side = std::min(rect.width(), rect.height());
    QRect square(0, 0, side, side);
    square.moveCenter(rect.center());
    const QSize pixels = square.size() * painter->device()->devicePixelRatio();
    painter->drawPixmap(square, pixmap(pixels, mode, state));
  }

private:
  IconPainter paint_;
  std::map<std::tuple<int, QIcon::Mode, bool>, QPixmap> pictures_;
};

} // namespace

QIcon paintedIcon(IconPainter paint) {
  return QIcon(new PaintedIcon(std::move(paint)));
}

QIcon svgIcon(const QString &path) {
  QFile file(path);
  if (!file.open(QFile::ReadOnly))
    return {};
  return paintedIcon([source = file.readAll()](QPainter &painter, int pixels) {
    QByteArray svg = source;
    for (const drawing::Colour colour : {stroke, drawing::palette::accent})
      svg.replace(QColor(colour.light).name().toLatin1(), toQColor(colour).name().toLatin1());
    QBuffer buffer(&svg);
    QImageReader reader(&buffer, "svg");
    reader.setScaledSize({pixels, pixels});
    painter.drawImage(0, 0, reader.read());
  });
}

} // namespace quantlens::ui
