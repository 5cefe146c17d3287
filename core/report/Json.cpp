#include "core/report/Wording.h"

#include "core/support/Parallel.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace quantlens::report {
using namespace snapshot;

namespace {

/// JSON has no word for NaN or infinity.
std::string textOf(std::optional<double> value) {
  return value && std::isfinite(*value) ? formatNumber(*value, 7) : "null";
}

class JsonWriter {
public:
  explicit JsonWriter(llvm::raw_ostream &out) : json_(out, 2) {}

  void write(const ComparisonReport &report) {
    const Comparison &comparison = report.comparison;
    json_.object([&] {
      json_.attribute("model", printable(report.model.string()));
      json_.attribute("reference", report.reference.empty() ? llvm::json::Value(nullptr)
                                                            : printable(report.reference.string()));
      json_.attribute("caveats", caveatsOf(report));
      json_.attribute("against_twin", comparison.isAgainstTwin);
      json_.attribute("samples", comparison.sampleCount);
      json_.attribute("random_inputs", comparison.isFromRandomInputs);
      json_.attribute("sample_notes", report.sampleNotes);
      number("output_sqnr_db", comparison.outputSqnrDb);
      number("float_accuracy", comparison.referenceAccuracy);
      number("quantized_accuracy", comparison.quantizedAccuracy);
      objects("outputs", comparison.outputs, [&](const OutputError &output) {
        write(output, output.layer == none ? nullptr : &comparison.layers[output.layer]);
      });
      objects("worst_samples", comparison.worstSamples, [&](const SampleError &s) { write(s); });
      objects("left_out", comparison.leftOut, [&](const LeftOut &op) {
        json_.attribute("name", op.name);
        json_.attribute("op", op.op);
        json_.attribute("reason", printable(op.reason));
      });
      // Their channels can be millions of numbers.
      json_.attributeArray("layers", [&] {
        mapInOrder(
            comparison.layers.size(),
            [&](size_t, size_t index) { return layerAsText(comparison.layers[index]); },
            [&](const std::string &text) { json_.rawValue(text); });
      });
    });
  }

private:
  /// Indented for its place in the list.
  static std::string layerAsText(const LayerError &layer) {
    std::string text;
    llvm::raw_string_ostream out(text);
    JsonWriter writer(out);
    writer.json_.object([&] { writer.write(layer); });
    return llvm::join(llvm::split(text, '\n'), "\n    ");
  }

  void raw(const std::string &key, const std::string &text) {
    json_.attributeBegin(key);
    json_.rawValue(text);
    json_.attributeEnd();
  }
  void number(const std::string &key, std::optional<double> value) { raw(key, textOf(value)); }

  /// On one line, however many.
  template <typename Items, typename Projection = std::identity>
  void numbers(const std::string &key, const Items &items, Projection project = {}) {
    std::string text = "[";
    for (const auto &item : items)
      text.append(text.size() > 1 ? ", " : "").append(textOf(std::invoke(project, item)));
    raw(key, text += ']');
  }
  void range(const std::string &key, quant::Range range) {
    numbers(key, std::array{range.min, range.max});
  }

  template <typename Items, typename Write>
  void objects(const char *key, const Items &items, Write writeMembers) {
    json_.attributeArray(key, [&] {
      for (const auto &item : items)
        json_.object([&] { writeMembers(item); });
    });
  }

  void figures(const std::string &prefix, const std::optional<ErrorFigures> &figures) {
    const auto member = [&](const char *key, auto ErrorFigures::*field) {
      number(prefix + key, figures ? std::optional<double>((*figures).*field) : std::nullopt);
    };
    member("sqnr_db", &ErrorFigures::sqnrDb);
    member("rmse", &ErrorFigures::rmse);
    member("rmse_steps", &ErrorFigures::rmseInSteps);
    member("cosine", &ErrorFigures::cosine);
    member("max_error", &ErrorFigures::largest);
  }

  void channels(const std::vector<ChannelError> &channels) {
    json_.attributeObject("channels", [&] {
      numbers("min", channels, [](const ChannelError &channel) { return channel.range.min; });
      numbers("max", channels, [](const ChannelError &channel) { return channel.range.max; });
      numbers("sqnr_db", channels, &ChannelError::sqnrDb);
    });
  }

  void write(const OutputError &output, const LayerError *layer) {
    json_.attribute("name", output.name);
    json_.attribute("op", layer ? layer->op : "OUTPUT");
    figures("local_", layer ? layer->local : std::nullopt);
    figures("accumulated_", output.accumulated);
    number("top1_agreement", output.top1Agreement);
  }

  void write(const SampleError &sample) {
    json_.attribute("index", sample.index);
    json_.attribute("name", sample.name);
    number("sqnr_db", sample.sqnrDb);
    json_.attribute("label", sample.label);
    json_.attribute("float_class", sample.referenceClass);
    json_.attribute("quantized_class", sample.quantizedClass);
  }

  void write(const LayerError &layer) {
    json_.attribute("name", layer.name);
    json_.attribute("op", layer.op);
    json_.attribute("reference_name", layer.referenceName);
    json_.attribute("depth", layer.depth);
    const bool hasScale = layer.params && layer.params->scales.size() == 1;
    number("scale", hasScale ? std::optional(layer.params->scales.front()) : std::nullopt);
    json_.attribute("zero_point", hasScale && !layer.params->zeroPoints.empty()
                                      ? std::optional(layer.params->zeroPoints.front())
                                      : std::nullopt);
    range("range", layer.range);
    figures("local_", layer.local);
    figures("accumulated_", layer.accumulated);
    number("rounding_sqnr_db", layer.roundingSqnrDb);
    number("noticed_sqnr_db", layer.noticedSqnrDb);
    number("imposed_sqnr_db", layer.imposedSqnrDb);
    number("worst_local_sqnr_db",
           layer.local ? std::optional(layer.worstLocalSqnrDb()) : std::nullopt);
    number("clipped_share", layer.clippedShare);
    json_.attribute("cause", causeOf(layer));
    objects("slices", layer.slices, [&](const SliceError &slice) {
      json_.attribute("name", slice.name);
      json_.attribute("begin", slice.begin);
      json_.attribute("end", slice.end);
      range("range", slice.range);
      figures("local_", slice.local);
      figures("accumulated_", slice.accumulated);
    });
    objects("weights", layer.weights, [&](const WeightError &weights) {
      json_.attribute("name", weights.name);
      json_.attribute("role", weights.role);
      figures("", weights.figures);
      channels(weights.channels);
    });
    channels(layer.channels);
    json_.attributeObject("histogram", [&] {
      range("range", layer.referenceHistogram.range);
      numbers("float", layer.referenceHistogram.shares);
      numbers("quantized", layer.quantizedHistogram.shares);
    });
  }

  llvm::json::OStream json_;
};

} // namespace

void writeJson(const ComparisonReport &report, llvm::raw_ostream &out) {
  JsonWriter(out).write(report);
  out << '\n';
}

} // namespace quantlens::report
