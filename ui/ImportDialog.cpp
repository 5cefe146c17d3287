#include "ui/ImportDialog.h"

#include "core/session/ImportText.h"
#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"
#include "ui/Strings.h"
#include "ui/Style.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QStandardItemModel>
#include <QTreeView>

#include <llvm/ADT/StringExtras.h>

namespace quantlens::ui {

using namespace snapshot;

namespace {

QString listOf(const auto &texts) {
  return toQt(llvm::join(texts, ", "));
}

QLineEdit *field(const char *name, const QString &text) {
  auto *edit = new QLineEdit(text);
  edit->setObjectName(name);
  edit->setClearButtonEnabled(true);
  return edit;
}

QStandardItemModel *tensorTable(const Graph &graph, QObject *owner) {
  auto *table = new QStandardItemModel(owner);
  table->setHorizontalHeaderLabels({"Tensor", "Made by", "Shape"});
  for (const Tensor &tensor : graph.tensors)
    if (tensor.producer != none && !tensor.name.empty() && !tensor.consumers.empty())
      table->appendRow({new QStandardItem(toQt(tensor.name)),
                        new QStandardItem(toQt(graph.nodes[tensor.producer].type)),
                        new QStandardItem(toQt(describeShape(tensor)))});
  return table;
}

} // namespace

ImportDialog::ImportDialog(const Snapshot &model, const formats::ImportOptions &options,
                           QWidget *parent)
    : QDialog(parent), signature_(new QComboBox), inputs_(field("inputs", listOf(options.inputs))),
      shapes_(field("inputShapes", listOf(llvm::map_range(options.inputShapes, formatShape)))),
      outputs_(field("outputs", listOf(options.outputs))), fault_(plainLabel({}, "fault")) {
  setWindowTitle("Inputs and outputs");
  resize(760, 560);
  signature_->setObjectName("importSignature");
  signature_->setEditable(true);
  for (const Signature &signature : model.signatures)
    signature_->addItem(toQt(signature.key));
  signature_->lineEdit()->setPlaceholderText(
      signature_->count() > 0 ? signature_->itemText(0) : "Only a SavedModel has signatures");
  signature_->setCurrentText(toQt(options.signature));
  shapes_->setToolTip("One for each input, with ? for an unknown size: 1x49x10, ?x3");
  fault_->setObjectName("importFault");
  fault_->setMinimumWidth(1);
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton *reopen = buttons->addButton("Reopen", QDialogButtonBox::AcceptRole);

  auto *form = new QFormLayout;
  form->addRow("&Inputs", inputs_);
  form->addRow("Input &shapes", shapes_);
  form->addRow("&Outputs", outputs_);
  form->addRow("Si&gnature", signature_);
  auto *footer = new QHBoxLayout;
  footer->addWidget(fault_, 1);
  footer->addWidget(buttons);
  auto *layout = new QVBoxLayout(this);
  layout->setSpacing(10);
  layout->addWidget(plainLabel(
      "The model is what lies between the inputs and the outputs. Empty fields are worked out.",
      "faint"));
  layout->addLayout(form);
  if (!model.graphs.empty()) {
    showPresentInterface(model.graphs.front());
    layout->addWidget(makeTensorList(model.graphs.front()), 1);
  }
  layout->addLayout(footer);
  reopen->setDefault(true);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void ImportDialog::showPresentInterface(const Graph &graph) {
  std::vector<std::string> inputs;
  std::vector<std::string> shapes;
  std::vector<std::string> outputs;
  for (const Node &node : graph.nodes) {
    if (node.kind == NodeKind::Input) {
      inputs.push_back(node.name);
      shapes.push_back(describeShape(graph.tensors[node.outputs.front()]));
    } else if (node.kind == NodeKind::Output) {
      outputs.push_back(node.name);
    }
  }
  inputs_->setPlaceholderText(listOf(inputs));
  shapes_->setPlaceholderText(listOf(shapes));
  outputs_->setPlaceholderText(listOf(outputs));
}

QWidget *ImportDialog::makeTensorList(const Graph &graph) {
  auto *matching = new QSortFilterProxyModel(this);
  matching->setSourceModel(tensorTable(graph, this));
  matching->setFilterKeyColumn(-1);
  matching->setFilterCaseSensitivity(Qt::CaseInsensitive);
  QLineEdit *filter = field("tensorFilter", {});
  filter->setPlaceholderText("Find a tensor");
  connect(filter, &QLineEdit::textChanged, matching, &QSortFilterProxyModel::setFilterFixedString);
  auto *list = new QTreeView;
  list->setObjectName("tensors");
  list->setAccessibleName("Tensors");
  list->setModel(matching);
  list->setRootIsDecorated(false);
  list->setUniformRowHeights(true);
  list->setEditTriggers(QTreeView::NoEditTriggers);
  list->setTextElideMode(Qt::ElideMiddle);
  list->header()->resizeSection(0, 400);
  list->header()->resizeSection(1, 190);

  auto *panel = new QWidget;
  auto *layout = new QGridLayout(panel);
  layout->setContentsMargins(0, 8, 0, 0);
  layout->addWidget(filter, 0, 0);
  layout->addWidget(list, 1, 0, 1, 3);
  const auto addButton = [&](const char *name, const QString &text, QLineEdit *names, int column) {
    auto *button = new QPushButton(text);
    button->setObjectName(name);
    button->setAutoDefault(false);
    button->setEnabled(false);
    connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, button,
            [button, list] { button->setEnabled(list->selectionModel()->hasSelection()); });
    connect(button, &QPushButton::clicked, names, [list, names] {
      const QString tensor = list->currentIndex().siblingAtColumn(0).data().toString();
      names->setText(names->text().trimmed().isEmpty() ? tensor : names->text() + ", " + tensor);
    });
    layout->addWidget(button, 0, column);
  };
  addButton("addInput", "Add as input", inputs_, 1);
  addButton("addOutput", "Add as output", outputs_, 2);
  return panel;
}

formats::ImportOptions ImportDialog::options() const {
  return {.inputs = session::parseNames(inputs_->text().toStdString()),
          .outputs = session::parseNames(outputs_->text().toStdString()),
          .inputShapes = session::parseShapes(shapes_->text().toStdString()),
          .signature = signature_->currentText().trimmed().toStdString()};
}

void ImportDialog::accept() {
  try {
    options();
  } catch (const Error &error) {
    fault_->setText(error.what());
    shapes_->setFocus();
    return;
  }
  QDialog::accept();
}

} // namespace quantlens::ui
