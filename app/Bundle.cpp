#include "app/Bundle.h"

#include <QCoreApplication>

#include <cstdlib>
#include <filesystem>

namespace quantlens::app {
namespace fs = std::filesystem;

// Not qt.conf: Qt finds that only through an application object, which the command line lacks.
void useBundledFiles() {
  std::error_code code;
  const fs::path program = fs::read_symlink("/proc/self/exe", code);
  const fs::path bundle = program.parent_path().parent_path() / "lib/quantlens";
  if (code || !fs::is_directory(bundle / "plugins", code))
    return;
  QCoreApplication::setLibraryPaths({QString::fromStdString(bundle / "plugins")});
  ::setenv("FONTCONFIG_FILE", (bundle / "fonts.conf").c_str(), /*overwrite=*/0);
}

} // namespace quantlens::app
