/// Takes a model through the pipeline on random samples, and prints the size and the flaws of each
/// step's picture as one line of JSON.

#include "core/drawing/Scene.h"
#include "core/session/Session.h"
#include "core/support/Error.h"
#include "tests/layout/Flaws.h"

#include <llvm/Support/JSON.h>

using namespace quantlens;

namespace {

void printFlaws(const session::State &state) {
  for (const drawing::Scene &scene : drawing::buildScenes(*state.snapshot)) {
    std::vector<layout::Rect> cards;
    std::vector<layout::Route> routes;
    std::ranges::transform(scene.items, std::back_inserter(cards), &drawing::Scene::Item::rect);
    std::ranges::transform(scene.wires, std::back_inserter(routes), &drawing::Scene::Wire::route);
    const layout::Flaws flaws = layout::flawsOf(cards, routes);
    const llvm::json::Value line = llvm::json::Object{
        {"step", state.steps[state.current].title},
        {"cards", cards.size()},
        {"stubs", std::ranges::count_if(scene.items, &drawing::Scene::Item::isStub)},
        {"wires", routes.size()},
        {"width", scene.bounds.width()},
        {"height", scene.bounds.height()},
        {"overlaps", flaws.overlaps},
        {"piercings", flaws.piercings},
        {"crossings", flaws.crossings}};
    llvm::outs() << line << '\n';
  }
}

void survey(const char *model) {
  session::Session session(model);
  printFlaws(session.state());
  session.setSamples({.randomCount = 1});
  while (session.state().current + 1 < session.state().steps.size()) {
    session.step();
    printFlaws(session.state());
  }
}

} // namespace

int main(int argc, char **argv) {
  try {
    if (argc != 2)
      fail("usage: layout_survey MODEL");
    survey(argv[1]);
    return 0;
  } catch (const std::exception &error) {
    llvm::errs() << error.what() << '\n';
    return 2;
  }
}
