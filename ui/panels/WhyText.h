#pragma once

#include "core/snapshot/Causes.h"
#include "ui/Picture.h"
#include "ui/panels/PageWriter.h"

/// The inspector's answers to "why?".
namespace quantlens::ui {

/// `text` as a link that selects `node`.
Markup linkTo(const snapshot::Node &node, const std::string &text);
/// The same, with the node's label.
Markup linkTo(const snapshot::Node &node);

/// Says that a chain was inferred, if any of it was.
void writeInferenceNote(PageWriter &out, const snapshot::Causes &causes);
void writeCause(PageWriter &out, const Picture &picture, const snapshot::Cause &cause);
/// A pattern that declined an op, with its reason.
void writeDecline(PageWriter &out, const snapshot::Property &decline);

} // namespace quantlens::ui
