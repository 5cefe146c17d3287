#include "core/support/Error.h"
#include "core/support/File.h"
#include "ui/MainWindow.h"
#include "ui/Style.h"

#include <QApplication>
#include <QBuffer>
#include <QScreen>

#include <CLI/CLI.hpp>

#include <clocale>

using namespace quantlens;

namespace {

constexpr int badInput = 2;

struct Options {
  std::string model;
  std::string samples;
  size_t steps = 0;
  std::string find;
  std::string screenshot;
  std::pair<int, int> size{1600, 1000};
};

/// Returns when the workbench has nothing left to do. Throws its failure, if there is one.
void waitFor(ui::Workbench &workbench) {
  QEventLoop loop;
  QString failure;
  QObject::connect(&workbench, &ui::Workbench::failed, &loop,
                   [&](const QString &message) { failure = message; });
  QObject::connect(&workbench, &ui::Workbench::busyChanged, &loop, &QEventLoop::quit);
  if (workbench.isBusy())
    loop.exec();
  if (!failure.isEmpty())
    throw Error(failure.toStdString());
}

void saveScreenshot(QWidget &window, const std::string &path) {
  QBuffer png;
  window.grab().save(&png, "PNG");
  writeFileAtomically(path,
                      [&](llvm::raw_ostream &out) { out.write(png.data().data(), png.size()); });
}

int run(const Options &options) {
  ui::MainWindow window;
  const QSize wanted(options.size.first, options.size.second);
  const bool isScreenshot = !options.screenshot.empty();
  window.resize(isScreenshot ? wanted : wanted.boundedTo(window.screen()->availableSize()));

  ui::Workbench &workbench = window.workbench();
  if (!options.model.empty()) {
    workbench.open(options.model, options.samples);
    if (options.steps > 0)
      workbench.goTo(options.steps);
    // Queued, so that the panels have taken their sizes by then.
    QObject::connect(
        &workbench, &ui::Workbench::busyChanged, &window,
        [&] { window.showFirstMatch(QString::fromStdString(options.find)); },
        static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
  }
  window.show();
  if (!isScreenshot)
    return QApplication::exec();

  waitFor(workbench);
  QApplication::processEvents();
  saveScreenshot(window, options.screenshot);
  return 0;
}

bool hasDisplay() {
  return !qEnvironmentVariableIsEmpty("DISPLAY") ||
         !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

int launch(int argc, char **argv) {
  Options options;
  CLI::App parser("QuantLens: a debugger for neural-network quantization");
  CLI::Option *model = parser.add_option("model", options.model, "A .tflite or .mlir file");
  parser.add_option("--data", options.samples, "Samples to calibrate with")->needs(model);
  parser.add_option("--steps", options.steps, "Take this many steps first")
      ->check(CLI::NonNegativeNumber)
      ->needs(model);
  parser.add_option("--find", options.find, "Select the first op that matches")->needs(model);
  parser.add_option("--size", options.size, "The window's size, as in 1600x1000")
      ->delimiter('x')
      ->check(CLI::Range(400, 8000));
  parser.add_option("--screenshot", options.screenshot,
                    "Save the window as PNG once the graph is drawn, and exit");
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success &help) {
    return parser.exit(help);
  }

  if (!hasDisplay()) {
    if (options.screenshot.empty())
      fail("there is no display; use --screenshot, or quantlens-cli");
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
  ui::silencePlatformNotes();
  int qtArgumentCount = 1;
  const QApplication application(qtArgumentCount, argv);
  // Qt has just taken the C locale from the environment, but files hold numbers with a point.
  std::setlocale(LC_NUMERIC, "C");
  ui::applyStyle();
  return run(options);
}

} // namespace

int main(int argc, char **argv) {
  try {
    return launch(argc, argv);
  } catch (const std::exception &error) {
    llvm::errs() << "quantlens: " << error.what() << '\n';
    return badInput;
  }
}
