#include "ui/panels/FindingDetails.h"

#include "core/drawing/Heat.h"
#include "core/support/Text.h"
#include "ui/RepairCommands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Workbench.h"
#include "ui/panels/PageWriter.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include <cmath>

namespace quantlens::ui {

using namespace snapshot;
namespace colours = drawing::palette;

namespace {

Markup describeEffect(const FixPreview &preview) {
  const FixPreview::Side &before = preview.before;
  const FixPreview::Side &after = preview.after;
  Markup text;
  const auto add = [&](const Markup &part) {
    text += (text.html().empty() ? "" : "; ") + part.unbroken();
  };
  const auto addSqnr = [&](const char *name, std::optional<double> from, std::optional<double> to) {
    if (!from || !to)
      return;
    const Markup figure(drawing::formatSqnr(*to));
    // Two figures that read the same are no change, whichever is higher.
    if (std::abs(*to - *from) < 0.05 || drawing::formatSqnr(*to) == drawing::formatSqnr(*from))
      add(name + (" stays " + drawing::formatSqnr(*from)));
    else
      add(name + (" " + drawing::formatSqnr(*from) + " → ") +
          figure.bold().coloured(*to > *from ? colours::added : colours::removed));
  };
  if (before.worstPartSqnrDb != before.outputSqnrDb)
    addSqnr("worst part", before.worstPartSqnrDb, after.worstPartSqnrDb);
  addSqnr("output", before.outputSqnrDb, after.outputSqnrDb);
  if (!after.outputSqnrDb)
    add(Markup("error not measured").faint());
  else if (preview.isFromRandomInputs)
    text += " " + Markup("on random inputs").bold().unbroken();
  const auto [least, most] = std::minmax(before.bytes, after.bytes);
  add(least == most
          ? "same size"
          : (after.bytes > before.bytes ? "size +" : "size −") + formatByteCount(most - least));
  if (!preview.removesFinding)
    add(Markup("the finding stays").coloured(colours::removed));
  const auto addCount = [&](const char *name, size_t from, size_t to) {
    if (from != to)
      add(Markup(name + std::to_string(from) + " → " + std::to_string(to))
              .coloured(to > from ? colours::removed : colours::text));
  };
  addCount("errors ", before.errors, after.errors);
  addCount("warnings ", before.warnings, after.warnings);
  return text;
}

Markup titleOf(const Fix &fix) {
  const char *caveat = fix.changesInterface ? " (changes the interface)"
                       : fix.changesResults ? " (changes results)"
                                            : "";
  return Markup(fix.title).bold() + Markup(caveat).faint();
}

/// The advice, and each place of a finding that has several.
std::string describeRest(const Finding &finding) {
  constexpr size_t mostListed = 30;
  PageWriter out;
  out.paragraph(Markup(finding.advice).faint());
  const size_t count = finding.places.size() > 1 ? finding.places.size() : 0;
  for (size_t at = 0; at < std::min(count, mostListed); ++at) {
    const Finding::Place &place = finding.places[at];
    const std::string id = std::to_string(place.node);
    out.subheading((place.node == 0 ? Markup() : Markup(place.op + " #" + id).linkedTo(id) + " ") +
                   Markup(place.message).faint());
  }
  if (count > mostListed)
    out.paragraph(Markup("and " + std::to_string(count - mostListed) + " more").faint());
  return out.finish();
}

} // namespace

FindingDetails::FindingDetails(Workbench &workbench, RepairCommands &repair)
    : workbench_(workbench), repair_(repair) {
  setObjectName("findingDetails");
  // A fix is for the model as it is shown.
  connect(&workbench, &Workbench::busyChanged, this, [this](bool isBusy) {
    for (QPushButton *button : findChildren<QPushButton *>())
      button->setEnabled(!isBusy);
  });
}

QBoxLayout *FindingDetails::startPage(const std::string &html) {
  finding_ = nullptr;
  fixLabels_.clear();
  QBoxLayout *layout = scrollingColumn(*this);
  layout->setContentsMargins(12, 6, 8, 6);
  QLabel *text = richLabel("findingText");
  text->setText(toQt(html));
  layout->addWidget(text);
  layout->addStretch();
  return layout;
}

void FindingDetails::showText(const std::string &title, const std::string &text) {
  PageWriter out;
  out.paragraph(Markup(title).bold());
  out.paragraph(Markup(text).faint());
  startPage(out.finish());
}

void FindingDetails::showFinding(std::shared_ptr<const Findings> findings, const Finding &finding) {
  if (&finding == finding_)
    return;
  if (findings != findings_)
    effects_.clear();
  findings_ = std::move(findings);
  PageWriter out;
  out.paragraph(finding.message);
  QBoxLayout *layout = startPage(out.finish());
  finding_ = &finding;
  for (const Fix &fix : finding.fixes) {
    QPushButton *apply = pushButton(QString("applyFix%1").arg(fixLabels_.size()), "Apply");
    apply->setEnabled(!workbench_.isBusy());
    connect(apply, &QPushButton::clicked, this, [this, fix] { repair_.applyFix(fix); });
    fixLabels_.push_back(richLabel(QString("fix%1").arg(fixLabels_.size())));
    auto *row = new QHBoxLayout;
    layout->insertLayout(layout->count() - 1, row);
    row->addWidget(apply, 0, Qt::AlignTop);
    row->addSpacing(4);
    row->addWidget(fixLabels_.back(), 1);
  }
  QLabel *rest = richLabel("findingPlaces");
  rest->setText(toQt(describeRest(finding)));
  layout->insertWidget(layout->count() - 1, rest);
  connect(
      rest, &QLabel::linkActivated, this,
      [this](const QString &link) { workbench_.select(link.toUInt()); }, Qt::QueuedConnection);
  preview();
}

void FindingDetails::showEvent(QShowEvent *event) {
  QScrollArea::showEvent(event);
  preview();
}

void FindingDetails::preview() {
  const Fix *untried = nullptr;
  for (size_t at = fixLabels_.size(); at-- > 0;) {
    const Fix &fix = finding_->fixes[at];
    const auto known = effects_.find(&fix);
    if (known == effects_.end())
      untried = &fix;
    fixLabels_[at]->setText(
        toQt((titleOf(fix) + Markup::lineBreak()).html() +
             (known == effects_.end() ? Markup("Trying it…").faint().html() : known->second)));
  }
  if (!untried || !isVisible())
    return;
  const auto show = [this, untried, findings = findings_](const Markup &effect) {
    if (findings != findings_)
      return;
    effects_[untried] = effect.html();
    preview();
  };
  workbench_.whenIdle(
      {"preview",
       [show, untried, finding = finding_, target = workbench_.target()](session::Session &session,
                                                                         const Job &job) {
         return std::bind_front(
             show, describeEffect(session.previewFix(*finding, *untried, target, job)));
       },
       [show](const std::string &message) { show(Markup(message).coloured(colours::removed)); }});
}

} // namespace quantlens::ui
