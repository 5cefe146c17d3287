// The look and the locale of the whole application.

#include "ui/Style.h"
#include "ui/Themes.h"

#include <QApplication>
#include <QDialog>
#include <QIcon>
#include <QLocale>
#include <QPainter>
#include <QProxyStyle>
#include <QScreen>
#include <QStyleOption>

#include <clocale>

namespace quantlens::ui {
namespace {

/// Fusion outlines fields darker than the window, which cannot be seen on a dark one.
class OutlinedFusion : public QProxyStyle {
public:
  OutlinedFusion() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption *option, QPainter *painter,
                     const QWidget *widget) const override {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    const bool isRound = element == PE_IndicatorRadioButton;
    const bool isField = isRound || element == PE_IndicatorCheckBox || element == PE_FrameLineEdit;
    if (!isField || !Themes::isDark())
      return;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(option->state.testFlag(State_HasFocus)
                        ? option->palette.highlight().color()
                        : option->palette.color(QPalette::Disabled, QPalette::Text));
    painter->setBrush(Qt::NoBrush);
    const QRectF outline = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const double radius = isRound ? outline.height() / 2 : 2;
    painter->drawRoundedRect(outline, radius, radius);
    if (isRound && option->state.testFlag(State_On)) {
      painter->setBrush(option->palette.highlight());
      painter->setPen(Qt::NoPen);
      painter->drawEllipse(outline.center(), radius / 2, radius / 2);
    }
    painter->restore();
  }

  int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                QStyleHintReturn *result) const override {
    // The light edge under disabled text blurs it.
    return hint == SH_EtchDisabledText ? 0 : QProxyStyle::styleHint(hint, option, widget, result);
  }

  /// A dialog must not be taller than a small screen, with its buttons out of reach.
  void polish(QWidget *widget) override {
    QProxyStyle::polish(widget);
    if (qobject_cast<QDialog *>(widget) && widget->testAttribute(Qt::WA_Resized))
      widget->resize(widget->size().boundedTo(widget->screen()->availableSize() - QSize(20, 50)));
  }
  using QProxyStyle::polish;
};

} // namespace

void applyStyle() {
  QApplication::setStyle(new OutlinedFusion);
  // Qt has taken both locales from the environment. Files hold numbers with a point, and Qt's own
  // numbers stand next to those.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::English);
  Themes::instance().followSystem();
  QApplication::setWindowIcon(icon("quantlens"));
}

void silencePlatformNotes() {
  static const QtMessageHandler print = qInstallMessageHandler(
      [](QtMsgType type, const QMessageLogContext &context, const QString &message) {
        if (!message.startsWith("This plugin does not support") &&
            !message.contains("XDG_RUNTIME_DIR not set"))
          print(type, context, message);
      });
}

} // namespace quantlens::ui
