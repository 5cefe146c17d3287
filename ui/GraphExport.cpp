#include "ui/GraphExport.h"

#include "core/drawing/Paint.h"
#include "core/drawing/Svg.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "ui/Diagnosis.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/graph/GraphView.h"
#include "ui/graph/PainterCanvas.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>

namespace quantlens::ui {
using namespace drawing;

namespace {

/// Qt paints no further, and many viewers show no more.
constexpr double longestSide = 32'767;
constexpr double mostPixels = 64e6;
constexpr double margin = 16;

QByteArray pngOf(const Scene &scene, View view, const Legend &legend, const Job &job) {
  const double top = Legend::height + 2 * margin;
  const QSizeF size(std::ceil(std::max(scene.bounds.width(), legend.width()) + 2 * margin),
                    std::ceil(top + scene.bounds.height() + margin));
  const auto fits = [](QSizeF pixels) {
    return std::max(pixels.width(), pixels.height()) <= longestSide &&
           pixels.width() * pixels.height() <= mostPixels;
  };
  if (!fits(size))
    fail("at {0} by {1} pixels, the graph is too large for a PNG; export it as SVG, or fold its "
         "groups",
         std::lround(size.width()), std::lround(size.height()));
  // Twice the size stays sharp on a dense screen.
  const double scale = fits(size * 4) ? 2 : 1;
  QImage image((size * scale).toSize(), QImage::Format_RGB32);
  if (image.isNull())
    throw std::bad_alloc();
  image.fill(toQColor(palette::background));
  {
    QPainter painter(&image);
    painter.scale(scale, scale);
    PainterCanvas canvas(painter);
    legend.paint(canvas, {margin, margin});
    painter.translate(std::round(size.width() / 2 - scene.bounds.centre().x),
                      std::round(top - scene.bounds.top));
    view.area = scene.bounds;
    paint(scene, view, canvas);
  }
  job.throwIfCancelled();
  QBuffer png;
  if (!image.save(&png, "PNG"))
    fail("the picture could not be encoded");
  return png.data();
}

} // namespace

Legend legendOfColours(const Workbench &workbench) {
  if (workbench.shownErrors())
    return Legend::ofErrors(workbench.document()->state.samples.isRandom());
  return workbench.shownStates() ? Legend::ofStates() : workbench.document()->picture->legend();
}

void exportGraph(Workbench &workbench, const GraphView &view, const QString &path) {
  // The document holds the states.
  const auto write = [document = workbench.document(), states = workbench.shownStates(),
                      errors = workbench.shownErrors() ? workbench.diagnosis().errors : nullptr,
                      marks = workbench.diagnosis().marks, legend = legendOfColours(workbench),
                      scenes = view.scenes(), shown = view.graphIndex(),
                      file = toPath(path)](const Job &job) {
    const View colours{.states = states, .errors = errors.get(), .marks = &marks};
    const std::string extension = lowerCaseExtension(file);
    if (extension == ".svg")
      return writeFileAtomically(
          file, [&](auto &out) { writeSvg(scenes->all, colours, legend, out, job); });
    const QByteArray png = concerning(file.string(), [&] {
      if (extension != ".png")
        fail("a picture's name must end in .svg or .png");
      if (shown >= std::ssize(scenes->all))
        fail("there is no graph to draw");
      return pngOf(scenes->all[shown], colours, legend, job);
    });
    writeFileAtomically(file, [&](auto &out) { out.write(png.data(), png.size()); });
  };
  workbench.perform("Drawing the graph", [&workbench, write, path](auto &, const Job &job) {
    write(job);
    return [&workbench, path] { Q_EMIT workbench.noticed("Exported " + path); };
  });
}

} // namespace quantlens::ui
