#pragma once

#include "ui/Document.h"
#include "ui/models/NodeTable.h"

namespace quantlens::ui {

/// A table that lists things of the current document.
class StepTable : public NodeTable {
public:
  using NodeTable::NodeTable;

  void setDocument(std::shared_ptr<const Document> document);

protected:
  /// Two positions, which each table reads in its own way.
  struct Row {
    snapshot::Index group = 0;
    snapshot::Index item = 0;
  };

  virtual std::vector<Row> rowsOf(const Document &document) const = 0;

  size_t size() const override { return rows_.size(); }
  const Document &document() const { return *document_; }
  const Row &at(int row) const { return rows_[row]; }
  /// For tables that group by graph.
  const snapshot::Graph &graphAt(int row) const;

private:
  std::shared_ptr<const Document> document_;
  std::vector<Row> rows_;
};

class ChainTable : public StepTable {
public:
  ChainTable() : StepTable({"Kind", "Path", "Parameters", "Tensor"}) {}

  snapshot::NodeId nodeAt(int row) const override;
  bool isAbout(int row, snapshot::NodeId node) const override;

protected:
  std::vector<Row> rowsOf(const Document &document) const override;
  Cell cell(int row, int column) const override;
};

/// The nodes that the current step added or retyped, then those that it removed.
class ChangeTable : public StepTable {
public:
  ChangeTable() : StepTable({"Change", "Op", "Result", "Name"}) {}

  snapshot::NodeId nodeAt(int row) const override;

protected:
  std::vector<Row> rowsOf(const Document &document) const override;
  Cell cell(int row, int column) const override;

private:
  /// Null for a node that is still there.
  const snapshot::RemovedNode *removedAt(int row) const;
};

/// The warnings of all steps up to the current one.
class LogTable : public StepTable {
public:
  LogTable() : StepTable({"Step", "Op", "Warning"}) {}

  snapshot::NodeId nodeAt(int row) const override;

protected:
  std::vector<Row> rowsOf(const Document &document) const override;
  Cell cell(int row, int column) const override;
};

} // namespace quantlens::ui
