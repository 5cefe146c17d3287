#pragma once

#include "core/formats/ImportOptions.h"
#include "core/snapshot/Snapshot.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;

namespace quantlens::ui {

/// Edits which part of a TensorFlow graph is the model.
class ImportDialog : public QDialog {
public:
  /// `model` gives the tensors to choose from, and shows what empty fields come to.
  ImportDialog(const snapshot::Snapshot &model, const formats::ImportOptions &options,
               QWidget *parent);

  /// Throws an Error if a shape cannot be read, but never once the dialog is accepted.
  formats::ImportOptions options() const;
  void accept() override;

private:
  void showPresentInterface(const snapshot::Graph &graph);
  QWidget *makeTensorList(const snapshot::Graph &graph);

  QComboBox *signature_;
  QLineEdit *inputs_;
  QLineEdit *shapes_;
  QLineEdit *outputs_;
  QLabel *fault_;
};

} // namespace quantlens::ui
