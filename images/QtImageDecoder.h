#pragma once

#include "core/formats/samples/ImageDecoder.h"

#include <memory>

namespace quantlens::images {

/// Reads what QtGui reads. It needs no display and no application object. Always the same object,
/// so that sources compare equal.
std::shared_ptr<const samples::ImageDecoder> decoder();

} // namespace quantlens::images
