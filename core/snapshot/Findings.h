#pragma once

#include "core/recipe/Recipe.h"
#include "core/snapshot/Snapshot.h"

/// What is wrong with a model and what would repair it, as plain data.
namespace quantlens::snapshot {

enum class Severity : uint8_t { Error, Warning, Note };

/// The runtime that a model is meant for.
struct Target {
  enum class Kind : uint8_t { None, Tflite, TfliteMicro, IntegerAccelerator };

  Kind kind = Kind::None;
  /// Only for Tflite: "2.13.0", or empty for the newest that we know.
  std::string version;

  bool operator==(const Target &) const = default;
};

/// A pass pipeline, rules for the recipe, or the one and then the other.
struct Fix {
  /// "Split into separate outputs".
  std::string title;
  std::string pipeline;
  std::vector<recipe::Rule> rules;
  /// It trades one thing for another, so `check --fix` leaves it to the user.
  bool needsChoice = false;
  bool changesResults = false;
  bool changesInterface = false;
  /// How a recipe says what `pipeline` does: as a repair, or by its `io`.
  std::optional<recipe::Repair> repair;
  bool makesIoInteger = false;
};

struct Finding {
  struct Place {
    /// 0 if it is about the whole model.
    NodeId node = 0;
    std::string op;
    std::string tensor;
    std::string message;
  };

  /// "bias-scale-mismatch".
  std::string id;
  Severity severity = Severity::Note;
  /// The ops concerned, the main one first; empty if it is about the whole model.
  std::vector<NodeId> nodes;
  /// The main op's type, and the tensor's name.
  std::string op;
  std::string tensor;
  std::string message;
  /// What to do where no fix can.
  std::string advice;
  /// The best first.
  std::vector<Fix> fixes;
  /// Which of its check's rules it is by: "hybrid", "per-axis-fc".
  std::string reason;
  /// One, or several where equal findings were merged. The members above then speak of the first,
  /// and `nodes` and `fixes` cover all.
  std::vector<Place> places;
};

struct Findings {
  struct Skipped {
    std::string id;
    std::string reason;
  };

  /// The most severe first, then the most costly, with a cause before its symptoms.
  std::vector<Finding> found;
  std::vector<Skipped> notChecked;
  bool isFromRandomInputs = false;
};

/// The model as it is and as a fix would leave it.
struct FixPreview {
  struct Side {
    /// Of the exported .tflite.
    uint64_t bytes = 0;
    size_t errors = 0;
    size_t warnings = 0;
    /// These two need samples. The second is of the worst output, or slice of one.
    std::optional<double> outputSqnrDb;
    std::optional<double> worstPartSqnrDb;
  };

  Side before;
  Side after;
  bool removesFinding = false;
  bool isFromRandomInputs = false;
};

} // namespace quantlens::snapshot
