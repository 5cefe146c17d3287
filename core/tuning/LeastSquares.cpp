#include "core/tuning/LeastSquares.h"

#include "core/exec/Dnn.h"

#include <cmath>
#include <numeric>

namespace quantlens::tuning {
namespace {

double dot(const double *left, const double *right, int64_t count) {
  constexpr int64_t lanes = 8;
  std::array<double, lanes> sums{};
  int64_t index = 0;
  for (; index + lanes <= count; index += lanes)
    for (int64_t lane = 0; lane < lanes; ++lane)
      sums[lane] += left[index + lane] * right[index + lane];
  for (; index < count; ++index)
    sums[0] += left[index] * right[index];
  return llvm::sum_of(sums);
}

double dot(const Matrix &left, const Matrix &right) {
  return std::inner_product(left.values.begin(), left.values.end(), right.values.begin(), 0.0);
}

/// The lower triangular L with LLᵀ = XᵀX, its inputs taken in `order`. The diagonal is raised by at
/// least `leastDamping`, and by more where few rows stand behind it.
Matrix factorise(const Matrix &inputs, llvm::ArrayRef<int64_t> order, int64_t rows,
                 double leastDamping) {
  const int64_t size = inputs.rows;
  double mean = 0;
  for (int64_t index = 0; index < size; ++index)
    mean += inputs[index][index] / static_cast<double>(size);
  const double damping = std::clamp(0.1 * size / std::max<double>(rows, 1), leastDamping, 1.0);

  std::vector<double> precise(size * size);
  Matrix lower(size, size);
  for (int64_t i = 0; i < size; ++i) {
    double *row = &precise[i * size];
    const float *given = inputs[order[i]];
    for (int64_t j = 0; j < i; ++j)
      row[j] = (given[order[j]] - dot(row, &precise[j * size], j)) / precise[j * size + j];
    const double extra = damping * (given[order[i]] + mean) / 2 + 1e-30;
    row[i] = std::sqrt(std::max(given[order[i]] - dot(row, row, i), 0.0) + extra);
    std::copy_n(row, i + 1, lower[i]);
  }
  return lower;
}

/// Makes the rows of Y from the last to the first. `finish(j, row)` is given the sum of L[i][j]
/// Y[i] over all later i, and replaces it with Y[j].
Matrix substituteBackwards(const Matrix &lower, int64_t columns,
                           llvm::function_ref<void(int64_t, float *)> finish) {
  constexpr int64_t panel = 32;
  const int64_t size = lower.rows;
  Matrix result(size, columns);
  for (int64_t end = size; end > 0; end -= panel) {
    const int64_t begin = std::max<int64_t>(0, end - panel);
    if (end < size)
      exec::dnn::multiply({lower[end] + begin, size, /*isTransposed=*/true}, {result[end], columns},
                          result[begin], end - begin, columns, size - end);
    for (int64_t j = end - 1; j >= begin; --j) {
      float *row = result[j];
      for (int64_t i = j + 1; i < end; ++i) {
        const float factor = lower[i][j];
        const float *later = result[i];
        for (int64_t column = 0; column < columns; ++column)
          row[column] += factor * later[column];
      }
      finish(j, row);
    }
  }
  return result;
}

std::vector<int64_t> naturalOrder(int64_t size) {
  std::vector<int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Matrix solve(const Moments &moments) {
  const int64_t size = moments.inputs.rows;
  const Matrix lower = factorise(moments.inputs, naturalOrder(size), moments.rows, 1e-3);
  // The inverse of Lᵀ. Times its own transpose, it is the inverse of XᵀX.
  const Matrix inverse = substituteBackwards(lower, size, [&](int64_t j, float *row) {
    row[j] -= 1;
    const float factor = -1 / lower[j][j];
    for (int64_t column = 0; column < size; ++column)
      row[column] *= factor;
  });
  return product(inverse, crossProduct(inverse, moments.cross, 0, size));
}

} // namespace

void Matrix::add(const Matrix &other, float factor) {
  for (size_t index = 0; index < values.size(); ++index)
    values[index] += factor * other.values[index];
}

std::vector<float> Matrix::centre() {
  std::vector<double> sums(columns);
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      sums[column] += (*this)[row][column];
  std::vector<float> means(columns);
  for (int64_t column = 0; column < columns; ++column)
    means[column] = sums[column] / std::max<double>(rows, 1);
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      (*this)[row][column] -= means[column];
  return means;
}

Matrix product(const Matrix &left, const Matrix &right) {
  Matrix result(left.rows, right.columns);
  exec::dnn::multiply({left[0], left.columns}, {right[0], right.columns}, result[0], result.rows,
                      result.columns, left.columns);
  return result;
}

Matrix crossProduct(const Matrix &left, const Matrix &right, int64_t begin, int64_t end) {
  Matrix result(left.columns, right.columns);
  exec::dnn::multiply({left[begin], left.columns, /*isTransposed=*/true},
                      {right[begin], right.columns}, result[0], result.rows, result.columns,
                      end - begin);
  return result;
}

Matrix solveCrossValidated(const Moments &first, const Moments &second) {
  Matrix sum = solve(first);
  const Matrix other = solve(second);
  const double explained = dot(sum, second.cross) + dot(other, first.cross);
  const double added =
      dot(sum, product(second.inputs, sum)) + dot(other, product(first.inputs, other));
  Matrix result(sum.rows, sum.columns);
  if (explained > 0 && added > 0 && std::isfinite(explained + added)) {
    sum.add(other);
    result.add(sum, std::min(explained / added, 1.0) / 2);
  }
  return result;
}

Matrix roundCompensating(const Matrix &weights, const Matrix &inputs, int64_t rows,
                         const Rounding &rounding) {
  // The strongest inputs come last and so are rounded first, while most can still make up for them.
  std::vector<int64_t> order = naturalOrder(weights.rows);
  std::ranges::sort(order, {},
                    [&](int64_t input) { return std::pair(inputs[input][input], input); });
  const Matrix lower = factorise(inputs, order, rows, 1e-2);
  Matrix rounded(weights.rows, weights.columns);
  substituteBackwards(lower, weights.columns, [&](int64_t j, float *errors) {
    const float *exact = weights[order[j]];
    for (int64_t column = 0; column < weights.columns; ++column) {
      const float carried = errors[column] / lower[j][j];
      const bool isFree = rounding.anchors[column] != order[j] && std::isfinite(carried);
      const float step = rounding.steps[column];
      const float steps = std::rint((exact[column] + (isFree ? carried : 0)) / step);
      rounded[order[j]][column] = std::clamp(steps, -rounding.limit, rounding.limit) * step;
      errors[column] = exact[column] - rounded[order[j]][column];
    }
  });
  return rounded;
}

} // namespace quantlens::tuning
