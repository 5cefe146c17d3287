#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

/// Fitting and rounding the weights W of y = xW from the second moments of x.
namespace quantlens::tuning {

/// Row-major.
struct Matrix {
  Matrix() = default;
  Matrix(int64_t rows, int64_t columns) : rows(rows), columns(columns), values(rows * columns) {}

  float *operator[](int64_t row) { return values.data() + row * columns; }
  const float *operator[](int64_t row) const { return values.data() + row * columns; }
  void add(const Matrix &other, float factor = 1);
  /// Subtracts each column's mean, and returns those.
  std::vector<float> centre();

  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<float> values;
};

Matrix product(const Matrix &left, const Matrix &right);
/// The transpose of `left` times `right`, over their rows from `begin` up to `end`.
Matrix crossProduct(const Matrix &left, const Matrix &right, int64_t begin, int64_t end);

/// The moments XᵀX and XᵀY of some rows.
struct Moments {
  Matrix inputs;
  Matrix cross;
  int64_t rows = 0;
};

/// The W that best gives Y from X, shrunk by as much as it takes for each half's solution to hold
/// on the other half. It is 0 if the halves share nothing.
Matrix solveCrossValidated(const Moments &first, const Moments &second);

struct Rounding {
  /// For each column of W.
  llvm::ArrayRef<float> steps;
  /// No weight goes beyond so many steps.
  float limit = 127;
  /// For each column, the row that keeps its nearest point, or -1.
  llvm::ArrayRef<int64_t> anchors;
};

/// Rounds one row of W after the other, and lets the rows still to come make up for the error so
/// far where their inputs are correlated. `inputs` is XᵀX, of `rows` rows.
Matrix roundCompensating(const Matrix &weights, const Matrix &inputs, int64_t rows,
                         const Rounding &rounding);

} // namespace quantlens::tuning
