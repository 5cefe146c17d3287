#pragma once

#include <functional>
#include <memory>

namespace quantlens::ui {

void runOnSpareThread(std::function<void()> task);

/// As std::make_shared, for data that grows with the model. Freeing that takes long enough to be
/// felt, so it is done on a spare thread, whoever lets go of it last.
template <typename Data, typename... Arguments>
std::shared_ptr<Data> makeBulky(Arguments &&...arguments) {
  return {new Data(std::forward<Arguments>(arguments)...),
          [](Data *data) { runOnSpareThread([data] { delete data; }); }};
}

} // namespace quantlens::ui
