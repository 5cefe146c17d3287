#pragma once

#include "core/drawing/StateMap.h"
#include "core/session/State.h"
#include "ui/Picture.h"

namespace quantlens::ui {

/// All that the window shows of the open model. Immutable.
struct Document {
  Document(session::State shown, std::shared_ptr<const Picture> drawn, int openingCount,
           Narrowing ofFile);

  /// The small step that was just done; null outside a step and at its start.
  const session::SmallStep *smallStep() const;
  bool isAtWorklistItem() const { return smallStep() && smallStep()->isWorklistItem; }
  /// Whether there is an error to measure, given samples.
  bool canBeMeasured() const;
  /// As opposed to a float model, or one half way through the pipeline.
  bool isFullyQuantized() const;
  /// Whether what was found out about `other` holds for this too.
  bool isSamePlaceAs(const Document &other) const;

  session::State state;
  std::shared_ptr<const Picture> picture;
  /// Changes whenever a model is opened; node ids mean nothing across that.
  int opening = 0;
  /// Its file has integer ops, so there is no float model to quantize anew.
  bool cameQuantized = false;
  /// It has edits, fixes or a tuning that are neither saved nor exported.
  bool hasUnsavedWork = false;
  /// The titles of the user's steps that other samples would drop.
  std::vector<std::string> workOnSamples;
  /// Empty if the session has no file.
  std::filesystem::path sessionFile;
  /// Set if the state has a propagation.
  std::optional<drawing::StateMap> states;
  /// The nodes that the small step touched, its main op first. Where it only erased, the nodes
  /// beside the gap.
  std::vector<snapshot::NodeId> touched;
};

/// "rewrite 12 of 96" or "worklist item 3 of 20"; each kind is counted by itself.
std::string describePlace(const session::Inside &inside);
/// The pattern or rule of the last small step; empty at the start.
std::string ruleAt(const session::Inside &inside);
/// The position just after the step's first worklist item, if it has one.
std::optional<size_t> startOfPropagation(const session::Inside &inside);

} // namespace quantlens::ui
