#pragma once

#include "core/drawing/Palette.h"

#include <string>
#include <string_view>
#include <vector>

class QString;

namespace quantlens::ui {

/// Gives what was written here the colours of the theme that is shown.
QString inTheme(QString html);

/// Rich text. Plain text becomes it only by being escaped, so a model's names cannot pass as
/// markup.
class Markup {
public:
  Markup() = default;
  Markup(std::string_view plain);
  Markup(const std::string &plain) : Markup(std::string_view(plain)) {}
  Markup(const char *plain) : Markup(std::string_view(plain)) {}

  static Markup lineBreak();
  Markup bold() const;
  Markup coloured(drawing::Colour colour) const;
  Markup filled(drawing::Colour colour) const;
  /// Never broken across lines.
  Markup unbroken() const;
  Markup faint() const { return coloured(drawing::palette::faintText); }
  Markup linkedTo(const std::string &target) const;

  Markup &operator+=(const Markup &more);
  friend Markup operator+(Markup first, const Markup &second) { return first += second; }
  const std::string &html() const { return html_; }

private:
  Markup wrapped(const std::string &tag, const std::string &attributes) const;

  std::string html_;
};

/// Writes a page of headings and of rows that each hold a name and a value.
class PageWriter {
public:
  void title(const Markup &text, const Markup &note);
  void heading(std::string_view text);
  /// Starts a group of rows within a heading.
  void subheading(const Markup &text);
  void paragraph(const Markup &text);
  /// A block with a bar of `colour` on its left, set in by `depth`, and tinted if `isFilled`.
  void note(const Markup &text, drawing::Colour colour, int depth, bool isFilled);
  /// Does nothing if `value` is empty.
  void row(const Markup &name, const Markup &value);
  /// Names on the left, and figures aligned on the right.
  void table(const std::vector<std::vector<Markup>> &rows);

  std::string finish();

private:
  void block(const char *style, const Markup &text);
  void endTable();

  std::string html_;
  bool isInTable_ = false;
};

} // namespace quantlens::ui
