#pragma once

#include "core/formats/samples/Array.h"

#include <QDialog>
#include <QTimer>

#include <stop_token>

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QRadioButton;
class QSpinBox;

namespace quantlens::ui {

struct SamplePreview;

/// Asks where the samples are and how pixels are scaled, and shows what the model would get.
class SamplesDialog : public QDialog {
  Q_OBJECT
public:
  /// The first signature is the one that is run. File dialogs start in `folder`.
  SamplesDialog(std::vector<samples::SignatureInputs> signatures, const samples::Source &initial,
                QString folder, QWidget *parent);
  ~SamplesDialog() override;

  /// Throws an Error if a typed number makes no sense; never once the dialog is accepted.
  samples::Source source() const;
  bool isPreviewing() const { return isPreviewing_; }

  void accept() override;

private:
  struct Slot {
    QLabel *picture;
    QLabel *caption;
  };

  QLayout *makeSources(const samples::Source &initial);
  void addPathRow(QGridLayout &grid, size_t signature, const std::filesystem::path &path);
  void browse(QLineEdit *path, bool wantsFolder);
  QWidget *makeNormalisation(const std::optional<samples::Normalisation> &initial);
  void showNumbers(const samples::Normalisation &normalisation);
  QWidget *makePreview();

  void requestPreview();
  void startPreview();
  void showPreview(const SamplePreview &preview);

  std::vector<samples::SignatureInputs> signatures_;
  QString folder_;
  QRadioButton *files_;
  QRadioButton *random_;
  QSpinBox *randomCount_;
  /// One for each signature.
  std::vector<QLineEdit *> paths_;
  QComboBox *preset_;
  QLineEdit *mean_;
  QLineEdit *deviation_;
  QCheckBox *bgr_;
  QLabel *headline_;
  QWidget *pictures_;
  std::vector<Slot> slots_;
  QLabel *facts_;
  QLabel *fault_;
  QPushButton *use_ = nullptr;
  /// Waits for a pause in the typing.
  QTimer delay_;
  std::stop_source previewStop_;
  bool isPreviewing_ = false;
};

} // namespace quantlens::ui
