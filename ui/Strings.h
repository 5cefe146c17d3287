#pragma once

#include <QStringList>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace quantlens::ui {

inline QString toQt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
inline QString toQt(const std::string &text) {
  return toQt(std::string_view(text));
}
inline QString toQt(const std::filesystem::path &path) {
  return toQt(path.native());
}
inline std::filesystem::path toPath(const QString &text) {
  return text.toStdString();
}

/// Each title once, in quotes.
inline QString quotedList(const std::vector<std::string> &titles) {
  QStringList quoted;
  for (const std::string &title : titles)
    quoted.append("“" + toQt(title) + "”");
  quoted.removeDuplicates();
  return quoted.join(", ");
}

/// Qt takes a tooltip for markup if it looks like it; this shows `text` as it is.
inline QString plainToolTip(const QString &text) {
  constexpr int longest = 600;
  const QString shown = text.size() > longest ? text.left(longest) + "…" : text;
  return text.isEmpty() ? text
                        : "<p style='white-space:pre-wrap'>" + shown.toHtmlEscaped() + "</p>";
}

} // namespace quantlens::ui
