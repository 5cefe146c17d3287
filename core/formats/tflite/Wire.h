#pragma once

// Lets the verifier tell where the FlatBuffer ends and appended data starts.
#define FLATBUFFERS_TRACK_VERIFIER_BUFFER_SIZE
#include "core/formats/tflite/Wire_generated.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace quantlens::tflite {

/// An absent list reads as an empty one.
template <typename T>
llvm::ArrayRef<T> viewOf(const flatbuffers::Vector<T> *list) {
  return list ? llvm::ArrayRef<T>(list->data(), list->size()) : llvm::ArrayRef<T>();
}

inline llvm::StringRef viewOf(const flatbuffers::String *text) {
  return text ? llvm::StringRef(text->data(), text->size()) : llvm::StringRef();
}

template <typename T>
uint32_t sizeOf(const flatbuffers::Vector<T> *list) {
  return list ? list->size() : 0;
}

} // namespace quantlens::tflite
