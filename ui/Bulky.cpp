#include "ui/Bulky.h"

#include <QThreadPool>

namespace quantlens::ui {

void runOnSpareThread(std::function<void()> task) {
  // The application waits for this pool before it ends.
  QThreadPool::globalInstance()->start(std::move(task));
}

} // namespace quantlens::ui
