#include "ui/panels/PageWriter.h"

#include "core/support/Error.h"
#include "ui/Themes.h"

#include <QRegularExpression>

#include <llvm/ADT/StringExtras.h>

namespace quantlens::ui {

/// The end of an attribute that names a colour, and another attribute for `inTheme` to read.
static std::string endingIn(drawing::Colour colour) {
  return formatted("#{0:x-6}' themes='{0:x-6} {1:x-6}'", colour.light, colour.dark);
}

QString inTheme(QString html) {
  // Text cannot match, as its quotes are escaped.
  static const QRegularExpression colour(R"(#\w{6}(' themes='(\w{6}) (\w{6})'))");
  return html.replace(colour, Themes::isDark() ? R"(#\3\1)" : R"(#\2\1)");
}

Markup::Markup(std::string_view plain) {
  llvm::raw_string_ostream out(html_);
  llvm::printHTMLEscaped(plain, out);
}

Markup Markup::lineBreak() {
  Markup markup;
  markup.html_ = "<br>";
  return markup;
}

Markup Markup::wrapped(const std::string &tag, const std::string &attributes) const {
  Markup markup;
  if (!html_.empty())
    markup.html_ = formatted("<{0}{1}>{2}</{0}>", tag, attributes, html_);
  return markup;
}

Markup Markup::bold() const {
  return wrapped("b", "");
}

Markup Markup::coloured(drawing::Colour colour) const {
  return wrapped("span", " style='color:" + endingIn(colour));
}

Markup Markup::filled(drawing::Colour colour) const {
  return wrapped("span", " style='background-color:" + endingIn(colour));
}

Markup Markup::unbroken() const {
  Markup markup;
  bool isInTag = false;
  for (const char letter : html_) {
    isInTag = letter == '<' || (isInTag && letter != '>');
    markup.html_ +=
        letter == ' ' && !isInTag ? std::string_view("&nbsp;") : std::string_view(&letter, 1);
  }
  return markup;
}

Markup Markup::linkedTo(const std::string &target) const {
  return wrapped("a", " style='text-decoration:none; color:" + endingIn(drawing::palette::accent) +
                          " href='" + Markup(target).html_ + "'");
}

Markup &Markup::operator+=(const Markup &more) {
  html_ += more.html_;
  return *this;
}

void PageWriter::title(const Markup &text, const Markup &note) {
  block("margin:0; font-size:large", text.bold() + " " + note);
}

void PageWriter::heading(std::string_view text) {
  block("margin:18px 0 0 0; font-size:small", Markup(llvm::StringRef(text).upper()).bold().faint());
}

void PageWriter::subheading(const Markup &text) {
  block("margin:9px 0 2px 0", text);
}

void PageWriter::paragraph(const Markup &text) {
  if (!text.html().empty())
    block("margin:2px 0 2px 0", text);
}

void PageWriter::note(const Markup &text, drawing::Colour colour, int depth, bool isFilled) {
  constexpr int deepest = 5;
  endTable();
  html_ += formatted("<table width='100%' cellspacing='0' style='margin:3px 0 0 {0}px'><tr>"
                     "<td width='3' bgcolor='{1} style='font-size:1px'></td>"
                     "<td bgcolor='{2} style='padding:3px 4px 3px 7px'>{3}</td></tr></table>",
                     12 * std::min(depth, deepest), endingIn(colour),
                     endingIn(drawing::tint(colour, isFilled ? 0.1 : 0)), text.html());
}

void PageWriter::row(const Markup &name, const Markup &value) {
  if (value.html().empty())
    return;
  if (!std::exchange(isInTable_, true))
    html_ += "<table width='100%' cellspacing='0' style='margin-top:2px'>";
  html_ += formatted("<tr><td width='40%' style='padding:1px 6px 1px 0'>{0}</td>"
                     "<td width='60%' style='padding:1px 0'>{1}</td></tr>",
                     name.faint().html(), value.html());
}

void PageWriter::table(const std::vector<std::vector<Markup>> &rows) {
  endTable();
  if (rows.empty())
    return;
  html_ += "<table width='100%' cellspacing='0' style='margin-top:4px'>";
  for (const std::vector<Markup> &row : rows) {
    html_ += "<tr>";
    for (const Markup &cell : row)
      html_ += formatted("<td align='{0}' style='padding:1px 0'>{1}</td>",
                         &cell == row.data() ? "left" : "right",
                         cell.html().empty() ? "&nbsp;" : cell.html());
    html_ += "</tr>";
  }
  html_ += "</table>";
}

std::string PageWriter::finish() {
  endTable();
  return std::move(html_);
}

void PageWriter::block(const char *style, const Markup &text) {
  endTable();
  html_ += formatted("<p style='{0}'>{1}</p>", style, text.html());
}

void PageWriter::endTable() {
  if (std::exchange(isInTable_, false))
    html_ += "</table>";
}

} // namespace quantlens::ui
