#include "tests/ui/WindowFixture.h"

#include "ui/SamplesDialog.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QProcess>
#include <QPushButton>
#include <QTabBar>
#include <QTextBrowser>
#include <QToolBar>
#include <QtWidgets/qtestsupport_widgets.h>

namespace quantlens::ui {

WindowFixture::WindowFixture() {
  for (QAbstractItemView *table : window.findChildren<QAbstractItemView *>())
    new QAbstractItemModelTester(table->model(),
                                 QAbstractItemModelTester::FailureReportingMode::Fatal, table);
  window.resize(1366, 768);
  window.show();
  settle();
}

std::filesystem::path WindowFixture::sample(std::string_view name) {
  return testing::sourcePath("resources/samples") / name;
}

int WindowFixture::runProgram(std::string_view name, const std::vector<std::string> &arguments) {
  QStringList words;
  for (const std::string &argument : arguments)
    words.append(toQt(argument));
  QProcess process;
  process.setStandardErrorFile(toQt(scratch / "stderr"));
  process.start(toQt(testing::programPath(name)), words);
  return process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit
             ? process.exitCode()
             : -1;
}

void WindowFixture::settle() {
  QApplication::processEvents();
  while (!workbench.isIdle())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  // No window manager hands the keyboard back after a dialog.
  if (!QApplication::activeModalWidget()) {
    window.activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
  }
}

void WindowFixture::clickTool(const char *action) {
  QTest::mouseClick(widget<QToolBar>().widgetForAction(&widget<QAction>(action)), Qt::LeftButton);
  settle();
}

void WindowFixture::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window.windowHandle(), key, modifiers);
  settle();
}

void WindowFixture::clickRow(QAbstractItemView &table, int row) {
  const QModelIndex index = table.model()->index(row, 0);
  table.scrollTo(index);
  const QRect cell = table.visualRect(index) & table.viewport()->rect();
  QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, cell.center());
  settle();
}

void WindowFixture::clickButton(const char *name) {
  auto &button = widget<QAbstractButton>(name);
  ASSERT_TRUE(button.isVisible()) << name;
  QTest::mouseClick(&button, Qt::LeftButton);
  settle();
}

void WindowFixture::clickNode(snapshot::NodeId id, Qt::KeyboardModifiers modifiers) {
  QTest::mouseClick(&view, Qt::LeftButton, modifiers, placeOf(id));
  settle();
}

void WindowFixture::clickLink(const QString &text, const QString &after) {
  auto &inspector = widget<QTextBrowser>("inspector");
  inspector.moveCursor(QTextCursor::Start);
  ASSERT_TRUE(after.isEmpty() || inspector.find(after, QTextDocument::FindCaseSensitively))
      << inspectorText();
  ASSERT_TRUE(inspector.find(text, QTextDocument::FindCaseSensitively)) << inspectorText();
  QTextCursor inLink = inspector.textCursor();
  inLink.setPosition(inLink.selectionStart() + 1);
  inspector.setTextCursor(inLink);
  QTest::mouseClick(inspector.viewport(), Qt::LeftButton, {}, inspector.cursorRect().center());
  settle();
}

void WindowFixture::showTab(const QString &name) {
  auto &tabs = *widget<QWidget>("tables").findChild<QTabBar *>();
  for (int tab = 0; tab < tabs.count(); ++tab)
    if (tabs.tabText(tab).startsWith(name))
      QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(tab).center());
}

QAbstractItemView &WindowFixture::showTable(const QString &name) {
  showTab(name);
  auto &table = widget<QAbstractItemView>(name);
  while (table.model()->rowCount() == 0)
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  return table;
}

void WindowFixture::chooseFile(const std::filesystem::path &path) {
  auto *name = openDialog<QFileDialog>().findChild<QLineEdit *>("fileNameEdit");
  QTest::keyClick(name, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(name, toQt(path));
  QTest::keyClick(name, Qt::Key_Return);
  settle();
}

void WindowFixture::chooseSamples(const std::filesystem::path &path) {
  clickButton("samplesFile0");
  chooseFile(path);
  awaitSamplePreview();
  clickButton("useSamples");
}

void WindowFixture::awaitSamplePreview() {
  while (widget<SamplesDialog>().isPreviewing())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void WindowFixture::drop(const std::vector<std::filesystem::path> &paths) {
  QList<QUrl> urls;
  for (const std::filesystem::path &path : paths)
    urls.append(QUrl::fromLocalFile(toQt(path)));
  QMimeData files;
  files.setUrls(urls);
  QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
  QDropEvent release({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
  QApplication::sendEvent(&window, &enter);
  QApplication::sendEvent(&window, &release);
  settle();
}

void WindowFixture::openClassifier() {
  QTest::mouseClick(&widget<QPushButton>("digits_cnn.tflite"), Qt::LeftButton);
  settle();
  ASSERT_EQ(message(), "");
}

void WindowFixture::openText(std::string_view text) {
  workbench.open(scratch.write("model.mlir", text));
  settle();
  ASSERT_EQ(message(), "");
}

const snapshot::Node &WindowFixture::selected() {
  const snapshot::Node *node = workbench.document()->picture->find(workbench.selection());
  if (!node)
    throw std::logic_error("nothing is selected");
  return *node;
}

snapshot::NodeId WindowFixture::firstOf(std::string_view type) {
  for (const snapshot::Node &node : view.scene()->graph->nodes)
    if (node.type == type)
      return node.id;
  throw std::logic_error("the graph has no " + std::string(type));
}

QPoint WindowFixture::placeOf(snapshot::NodeId id) {
  const layout::Rect &card =
      view.scene()->cardOf(workbench.document()->picture->locate(id)->node).rect;
  const layout::Point place = view.camera().toScreen({card.centre().x, card.top + 8});
  return QPointF(place.x, place.y).toPoint();
}

QRgb WindowFixture::fillOf(snapshot::NodeId id) {
  const layout::Rect &card =
      view.scene()->cardOf(workbench.document()->picture->locate(id)->node).rect;
  const layout::Point place = view.camera().toScreen({card.left + 5, card.top + 13});
  return view.grab().toImage().pixel(QPointF(place.x, place.y).toPoint()) & RGB_MASK;
}

std::string WindowFixture::cellOf(const QAbstractItemView &table, int row, int column) {
  return table.model()->index(row, column).data().toString().toStdString();
}

std::string WindowFixture::textOf(const char *label) {
  const auto &found = widget<QLabel>(label);
  if (found.textFormat() == Qt::PlainText)
    return found.text().toStdString();
  QTextDocument page;
  page.setHtml(found.text());
  return page.toPlainText().toStdString();
}

std::string WindowFixture::message() {
  const auto &label = widget<QLabel>("message");
  return label.isVisible() ? label.text().toStdString() : "";
}

std::string WindowFixture::inspectorText() {
  return widget<QTextBrowser>("inspector").toPlainText().toStdString();
}

} // namespace quantlens::ui

int main(int argc, char **argv) {
  ::testing::InitGoogleTest(&argc, argv);
  // File dialogs save their state; keep that, and the user's desktop, out of it.
  const quantlens::testing::ScratchFolder home;
  qputenv("XDG_CONFIG_HOME", home.path().c_str());
  qputenv("XDG_RUNTIME_DIR", home.path().c_str());
  std::filesystem::permissions(home.path(), std::filesystem::perms::owner_all);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  quantlens::ui::silencePlatformNotes();
  const QApplication application(argc, argv);
  quantlens::ui::applyStyle();
  return RUN_ALL_TESTS();
}
