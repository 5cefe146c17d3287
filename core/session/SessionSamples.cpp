#include "core/session/SessionImpl.h"

#include "core/exec/SampleInputs.h"

namespace quantlens::session {

std::vector<samples::SignatureInputs> Session::sampleInputs() const {
  std::vector<samples::SignatureInputs> all;
  for (const auto &[key, function] :
       exec::entrancesOf(impl_->entryFunction(impl_->imported(), impl_->recipe.signature)))
    all.push_back({key, exec::sampleInputsOf(function)});
  return all;
}

} // namespace quantlens::session
