#include "core/analysis/PropagationView.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"

#include <map>

namespace quantlens::analysis {
using propagation::Event;
using snapshot::PortState;

snapshot::Propagation replayPropagation(llvm::ArrayRef<Event> trace, bool isAtItem) {
  snapshot::Propagation view;
  std::vector<const Event *> ports;
  llvm::DenseMap<uint32_t, const Event *> states;
  std::map<std::tuple<uint32_t, uint32_t, bool>, const Event *> requantizes;
  auto keyOf = [](const Event *event) {
    return std::tuple(event->port.op, event->port.index, event->port.isResult);
  };
  const Event *lastVisit = nullptr;
  for (const Event &event : trace) {
    switch (event.kind) {
    case Event::Kind::Declare: ports.push_back(&event); break;
    case Event::Kind::Schedule: view.worklist.push_back(event.port.op); break;
    case Event::Kind::Visit:
      view.worklist.pop_back();
      lastVisit = &event;
      break;
    case Event::Kind::Requantize: requantizes[keyOf(&event)] = &event; break;
    default: states[event.state] = &event;
    }
  }
  std::ranges::reverse(view.worklist);
  if (!isAtItem)
    lastVisit = nullptr;
  view.current = lastVisit ? lastVisit->port.op : 0;

  llvm::DenseMap<mlir::Type, std::string> typeNames;
  for (const Event *declared : ports) {
    snapshot::PropagationPort &port = view.ports.emplace_back(snapshot::PropagationPort{
        declared->port.op, static_cast<snapshot::Index>(declared->port.index),
        declared->port.isResult});
    const Event *cause = states.lookup(declared->state);
    if (!cause)
      continue;
    port.state = cause->kind == Event::Kind::Seed ? PortState::Immutable : PortState::Propagated;
    if (const auto need = requantizes.find(keyOf(declared));
        need != requantizes.end() && need->second->type != cause->type) {
      cause = need->second;
      port.state = port.isResult ? PortState::RequantizeOnInput : PortState::RequantizeOnOutput;
    }
    std::string &typeName = typeNames[cause->type];
    if (typeName.empty()) {
      const quant::Params params = ir::paramsOf(cause->type);
      typeName = formatted("{0}int{1}, {2}", params.storage.isSigned ? "" : "u",
                           params.storage.bits, snapshot::describe(params));
    }
    port.type = typeName;
    port.rule = nameOf(cause->rule);
    port.isFresh = lastVisit && cause > lastVisit;
  }
  return view;
}

} // namespace quantlens::analysis
