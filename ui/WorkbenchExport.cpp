// Exporting the model or a part of it.

#include "core/session/ExportRequest.h"
#include "core/snapshot/ExportSummary.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Workbench.h"

namespace quantlens::ui {

void Workbench::exportModel(const std::filesystem::path &path, bool acceptLosses) {
  exportModel(session::ExportRequest{path, acceptLosses});
}

void Workbench::exportModel(const session::ExportRequest &request) {
  session::ExportRequest checked = request;
  checked.target = target();
  perform("Exporting", [this, checked](session::Session &, const Job &job) {
    return [this, checked, summary = backend_.project().exportModel(checked, job)] {
      std::string text = formatted("Exported {0} ({1}).", checked.path.string(),
                                   formatByteCount(summary.after.bytes));
      if (summary.changesInterface())
        text += " Its inputs or outputs have changed.";
      if (summary.errors.empty())
        Q_EMIT noticed(toQt(text));
      else
        Q_EMIT warned(toQt(text + " It has " + describeErrors(summary) + "."));
      Q_EMIT exported(checked, summary);
    };
  });
}

} // namespace quantlens::ui
