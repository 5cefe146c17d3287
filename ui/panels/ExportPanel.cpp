#include "ui/panels/ExportPanel.h"

#include "core/support/Error.h"
#include "core/support/File.h"
#include "ui/Commands.h"
#include "ui/Strings.h"
#include "ui/Style.h"
#include "ui/Themes.h"
#include "ui/Workbench.h"
#include "ui/panels/ExportPage.h"
#include "ui/panels/PageWriter.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QTextBrowser>

namespace quantlens::ui {

ExportPanel::ExportPanel(Workbench &workbench, Commands &commands)
    : workbench_(workbench), commands_(commands),
      outdated_(plainLabel("The model has changed since this export.", "strong")),
      page_(new QTextBrowser), offer_(new QWidget),
      saveInputs_(pushButton("savePartInputs", "Save its inputs as .npz…")) {
  page_->setObjectName("exportSummary");
  page_->setAccessibleName("What the export changed");
  page_->setFrameShape(QFrame::NoFrame);
  page_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  page_->document()->setDocumentMargin(12);
  QLabel *purpose = plainLabel("To run this part alone on the samples:", "faint");
  purpose->setWordWrap(true);
  auto *offer = new QVBoxLayout(offer_);
  offer->setContentsMargins(12, 8, 12, 8);
  offer->addWidget(purpose);
  offer->addWidget(saveInputs_);
  offer_->hide();
  outdated_->setObjectName("exportOutdated");
  outdated_->setWordWrap(true);
  outdated_->setContentsMargins(12, 10, 12, 0);
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(outdated_);
  layout->addWidget(page_, 1);
  layout->addWidget(offer_);

  connect(&workbench, &Workbench::exported, this,
          [this](const session::ExportRequest &request, const snapshot::ExportSummary &summary) {
            request_ = request;
            source_ = workbench_.document()->state.snapshot;
            html_ = toQt(exportPage(request.path, summary));
            showPage();
            followDocument();
          });
  connect(&workbench, &Workbench::documentChanged, this, &ExportPanel::followDocument);
  connect(&Themes::instance(), &Themes::changed, this, &ExportPanel::showPage);
  connect(saveInputs_, &QPushButton::clicked, this, &ExportPanel::saveInputs);
}

void ExportPanel::showPage() {
  page_->setHtml(inTheme(html_));
}

void ExportPanel::followDocument() {
  const session::State &state = workbench_.document()->state;
  const bool isCurrent = source_.lock() == state.snapshot;
  outdated_->setVisible(!isCurrent);
  offer_->setVisible(request_.part && !state.samples.empty() && isCurrent);
}

void ExportPanel::saveInputs() {
  const auto save = [&workbench = workbench_, part = *request_.part](const QString &path) {
    workbench.perform("Saving the inputs",
                      [=, &workbench](session::Session &session, const Job &job) {
                        if (lowerCaseExtension(toPath(path)) != ".npz")
                          fail("{0}: the name must end in .npz", path.toStdString());
                        session.writePartInputs(part, toPath(path), job);
                        return [&workbench, path] { Q_EMIT workbench.noticed("Saved " + path); };
                      });
  };
  commands_.askWhereToSave("Save the part's inputs", toQt(request_.path.stem()),
                           {"NumPy archive (*.npz)"}, save);
}

} // namespace quantlens::ui
