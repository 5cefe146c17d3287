#include "app/Bundle.h"
#include "app/SampleArguments.h"
#include "app/SelfDescription.h"
#include "core/session/ImportText.h"
#include "core/session/SessionFile.h"
#include "core/support/Error.h"
#include "core/support/File.h"
#include "core/support/Text.h"
#include "ui/MainWindow.h"
#include "ui/Style.h"
#include "ui/Themes.h"
#include "ui/beside/Beside.h"

#include <QApplication>
#include <QBuffer>
#include <QScreen>

#include <CLI/CLI.hpp>

#include <csignal>

using namespace quantlens;

namespace {

constexpr int badInput = 2;

struct Options {
  std::string model;
  samples::Source samples;
  std::string other;
  std::string beside;
  formats::ImportOptions import;
  size_t steps = 0;
  std::optional<size_t> smallSteps;
  std::optional<size_t> foldedLevel;
  std::string find;
  std::string theme;
  std::string screenshot;
  std::optional<std::pair<int, int>> size;
};

/// Returns when the workbench has nothing left to do. Throws its failure, if there is one.
void waitFor(ui::MainWindow &window) {
  ui::Workbench &workbench = window.workbench();
  const QObject listener;
  QString failure;
  QObject::connect(&workbench, &ui::Workbench::failed, &listener,
                   [&](const QString &message) { failure = message; });
  QApplication::processEvents();
  while (failure.isEmpty() && (!workbench.isIdle() || window.beside().isBusy())) {
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // What an answer has queued may ask for more.
    QApplication::processEvents();
  }
  if (!failure.isEmpty())
    throw Error(failure.toStdString());
}

void saveScreenshot(QWidget &window, const std::string &path) {
  QBuffer png;
  // The quickest level of compression.
  window.grab().save(&png, "PNG", 89);
  writeFileAtomically(path,
                      [&](llvm::raw_ostream &out) { out.write(png.data().data(), png.size()); });
}

void putBeside(ui::MainWindow &window, const std::string &what) {
  if (!window.workbench().document())
    return;
  if (size_t step = 0; !llvm::StringRef(what).getAsInteger(10, step))
    window.beside().pin(step);
  else if (what == "previous")
    window.beside().showPreviousStep();
  else if (what != "reference")
    window.beside().showFile(what);
  else if (!window.beside().showReference())
    Q_EMIT window.workbench().failed("the float reference is not known; name it with --compare");
}

int run(const Options &options) {
  const QSize wanted =
      options.size ? QSize(options.size->first, options.size->second) : QSize(1600, 1000);
  const bool isScreenshot = !options.screenshot.empty();
  ui::MainWindow window(isScreenshot ? QString() : ui::UserState::standardFolder());
  if (options.size || !window.restorePlace())
    window.resize(isScreenshot ? wanted : wanted.boundedTo(window.screen()->availableSize()));

  if (isScreenshot || !options.theme.empty())
    ui::Themes::instance().choose(options.theme.empty() ? "light" : options.theme.c_str());
  ui::Workbench &workbench = window.workbench();
  if (!options.model.empty()) {
    const bool isSession = session::isSessionFile(options.model);
    if (isSession)
      workbench.openSession(options.model);
    else
      workbench.open(options.model, options.samples, options.import);
    if (isSession && !options.samples.empty())
      workbench.setSamples(options.samples);
    if (!options.other.empty())
      workbench.compareWith(options.other);
    if (options.steps > 0)
      workbench.goTo(options.steps);
    if (options.smallSteps)
      workbench.seek(*options.smallSteps);
    // Queued, so that the panels have taken their sizes by then.
    const auto whenOpened = [&](auto action) {
      QObject::connect(
          &workbench, &ui::Workbench::busyChanged, &window, action,
          static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
    };
    if (options.foldedLevel)
      whenOpened([&] { workbench.setFolding({.openLevels = *options.foldedLevel - 1}); });
    if (!isSession || !options.find.empty())
      whenOpened([&] { window.showFirstMatch(QString::fromStdString(options.find)); });
    if (!options.beside.empty())
      whenOpened([&] { putBeside(window, options.beside); });
  }
  window.show();
  if (!isScreenshot)
    return QApplication::exec();

  waitFor(window);
  // The selection of the first match may still have been queued, and asks for more.
  waitFor(window);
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
  CLI::App parser("QuantLens: a debugger for neural-network quantization", "quantlens");
  app::addSelfDescription(parser);
  CLI::Option *model = parser.add_option(
      "model", options.model,
      "A .tflite, .mlir, .pb or .pbtxt file, a SavedModel folder, or a .qlens session");
  app::SampleArguments samples;
  samples.addTo(parser);
  parser
      .add_option("--compare", options.other,
                  "The float model of a quantized one, or the other way round")
      ->needs(model);
  parser
      .add_option("--beside", options.beside,
                  "Show beside the graph: previous, reference, a step's number or a model's file")
      ->type_name("WHAT")
      ->needs(model);
  std::string inputs;
  std::string outputs;
  std::string shapes;
  parser.add_option("--inputs", inputs, "A TensorFlow graph's input tensors: A,B")->needs(model);
  parser.add_option("--outputs", outputs, "Its output tensors")->needs(model);
  parser.add_option("--input-shapes", shapes, "Its inputs' shapes: 1x49x10,?x3")->needs(model);
  parser.add_option("--signature", options.import.signature, "The signature to use")->needs(model);
  parser.add_option("--steps", options.steps, "Take this many steps first")
      ->check(CLI::NonNegativeNumber)
      ->needs(model);
  parser
      .add_option("--small-steps", options.smallSteps,
                  "Show the last of them after this many small steps")
      ->check(CLI::NonNegativeNumber)
      ->needs("--steps");
  parser.add_option("--theme", options.theme, "The theme for this run")
      ->check(CLI::IsMember({"system", "light", "dark"}));
  parser
      .add_option("--fold", options.foldedLevel,
                  "Fold the groups of this level; 1 is the outermost")
      ->type_name("LEVEL")
      ->check(CLI::Range(1, 99))
      ->needs(model);
  parser.add_option("--find", options.find, "Select the first op that matches")->needs(model);
  parser.add_option("--size", options.size, "The window's size, as in 1600x1000")
      ->delimiter('x')
      ->check(CLI::Range(400, 8000));
  parser.add_option("--screenshot", options.screenshot,
                    "Save the window as PNG once the model is drawn and analysed, and exit");
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success &help) {
    return parser.exit(help);
  }
  options.samples = samples.source();
  if (!options.samples.empty() && options.model.empty())
    fail("samples need a model");
  if (!options.screenshot.empty() && lowerCaseExtension(options.screenshot) != ".png")
    fail("{0}: the picture's name must end in .png", options.screenshot);
  options.import.inputs = session::parseNames(inputs);
  options.import.outputs = session::parseNames(outputs);
  options.import.inputShapes = session::parseShapes(shapes);
  if (session::isSessionFile(options.model) && options.import != formats::ImportOptions())
    fail("{0}: a session brings its own inputs, outputs and signature", options.model);

  if (!hasDisplay()) {
    if (options.screenshot.empty())
      fail("there is no display; use --screenshot, or quantlens-cli");
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
  app::useBundledFiles();
  ui::silencePlatformNotes();
  int qtArgumentCount = 1;
  const QApplication application(qtArgumentCount, argv);
  ui::applyStyle();
  return run(options);
}

} // namespace

int main(int argc, char **argv) {
  // Too large a file is then an error like any other, rather than the end of the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return launch(argc, argv);
  } catch (const std::exception &error) {
    llvm::errs() << "quantlens: " << printable(error.what()) << '\n';
    return badInput;
  }
}
