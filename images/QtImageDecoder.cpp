#include "images/QtImageDecoder.h"

#include "core/support/Error.h"

#include <QBuffer>
#include <QFile>
#include <QImageReader>
#include <QLoggingCategory>

#include <cstring>
#include <fcntl.h>

namespace quantlens::images {
namespace {

/// By descriptor, since Qt cannot spell a name that is not UTF-8.
bool open(QFile &file, const std::filesystem::path &path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return descriptor >= 0 && file.open(descriptor, QIODevice::ReadOnly, QFile::AutoCloseHandle);
}

/// Qt fills what is missing of a JPEG file with grey, and reports no fault.
bool isTruncatedJpeg(const QByteArray &file) {
  const auto byteAt = [&](qsizetype at) { return static_cast<uint8_t>(file[at]); };
  constexpr uint8_t startOfScan = 0xDA;
  // The segments before the first scan may hold a thumbnail, with an end marker of its own.
  qsizetype at = 2;
  while (at + 3 < file.size() && byteAt(at) == 0xFF && byteAt(at + 1) != startOfScan)
    at += byteAt(at + 1) == 0xFF ? 1 : 2 + byteAt(at + 2) * 256 + byteAt(at + 3);
  return file.indexOf("\xFF\xD9", at) < 0;
}

/// A JPEG file decodes much faster to a half, a quarter or an eighth of its size.
void shrinkWhileDecoding(QImageReader &reader, samples::ImageSize wanted) {
  if (wanted.height < 0 || wanted.width < 0)
    return;
  // With so many pixels left to average, the result hardly differs.
  const int64_t leastSide = 2 * std::max(wanted.height, wanted.width);
  const QSize whole = reader.size();
  for (const int divisor : {2, 4, 8})
    if (std::min(whole.width(), whole.height()) / divisor >= leastSide)
      reader.setScaledSize({whole.width() / divisor, whole.height() / divisor});
}

QImage resized(const QImage &image, QSize size) {
  return image.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

/// Qt would scale colours multiplied by alpha, and so lose those of transparent pixels.
QImage coloursOf(QImage image) {
  if (!image.hasAlphaChannel())
    return image.convertToFormat(QImage::Format_RGB32);
  image.convertTo(QImage::Format_ARGB32);
  for (int row = 0; row < image.height(); ++row)
    for (QRgb &pixel : std::span(reinterpret_cast<QRgb *>(image.scanLine(row)), image.width()))
      pixel |= qRgba(0, 0, 0, 255);
  image.reinterpretAsFormat(QImage::Format_RGB32);
  return image;
}

class QtImageDecoder : public samples::ImageDecoder {
public:
  QtImageDecoder() {
    // Remarks on colour profiles and the like would come between our messages.
    QLoggingCategory::setFilterRules("qt.gui.imageio*=false\nqt.gui.icc*=false");
  }

  bool recognises(const std::filesystem::path &path) const override {
    QFile file;
    return open(file, path) && !QImageReader::imageFormat(&file).isEmpty();
  }

  samples::Image decode(const std::filesystem::path &path, samples::ImageSize size) const override {
    const QImage image = read(path, size);
    const QSize wanted(size.width < 0 ? image.width() : static_cast<int>(size.width),
                       size.height < 0 ? image.height() : static_cast<int>(size.height));
    QImage rgba = resized(coloursOf(image), wanted).convertToFormat(QImage::Format_RGBA8888);
    if (rgba.isNull())
      fail("it cannot be resized to {0}x{1}", wanted.height(), wanted.width());
    if (image.hasAlphaChannel()) {
      const QImage alpha =
          resized(image.convertToFormat(QImage::Format_ARGB32_Premultiplied), wanted);
      for (int row = 0; row < rgba.height(); ++row)
        for (int column = 0; column < rgba.width(); ++column)
          rgba.scanLine(row)[4 * column + 3] = qAlpha(alpha.pixel(column, row));
    }
    return {{rgba.height(), rgba.width()},
            Bytes::copyOf({rgba.constBits(), static_cast<size_t>(rgba.sizeInBytes())})};
  }

private:
  static QImage read(const std::filesystem::path &path, samples::ImageSize wanted) {
    QFile file;
    if (!open(file, path))
      fail("cannot be read: {0}", std::strerror(errno));
    QByteArray contents = file.readAll();
    QBuffer buffer(&contents);
    QImageReader reader(&buffer);
    reader.setAutoTransform(true);
    if (reader.format() == "jpeg") {
      if (isTruncatedJpeg(contents))
        fail("the image is truncated; replace or remove it");
      shrinkWhileDecoding(reader, wanted);
    }
    QImage image = reader.read();
    if (image.isNull())
      fail("the image is damaged or too large; replace or remove it");
    return image;
  }
};

} // namespace

std::shared_ptr<const samples::ImageDecoder> decoder() {
  static const auto instance = std::make_shared<const QtImageDecoder>();
  return instance;
}

} // namespace quantlens::images
