#include "tests/fuzz/Targets.h"

#include "core/drawing/Svg.h"
#include "core/formats/samples/Survey.h"
#include "core/recipe/RecipeFile.h"
#include "core/report/ComparisonReport.h"
#include "core/session/Project.h"
#include "core/session/SessionFile.h"
#include "core/snapshot/Targets.h"
#include "core/snapshot/Weights.h"
#include "core/support/Text.h"
#include "tests/testing/Testing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <condition_variable>
#include <thread>

namespace quantlens::fuzz {
namespace fs = std::filesystem;
using session::Session;
using testing::contentsOf;
using testing::sourcePath;

/// One input, stored in a folder of its own.
class Trial {
public:
  Trial(std::string_view fileName, std::string_view input)
      : file(folder.write(fileName, input)), seed(llvm::xxh3_64bits(input)) {}

  /// Whether `work` came to its end.
  bool attempt(llvm::function_ref<void()> work) const {
    try {
      work();
      return true;
    } catch (const Error &error) {
      const llvm::StringRef message = error.what();
      if (!message.contains(folder.path().string()) || message.contains('\n'))
        throw std::logic_error("this is not one line that names a file: " + message.str());
      return false;
    } catch (const Cancelled &) {
      return false;
    } catch (const std::bad_alloc &) {
      return false;
    }
  }

private:
  /// A changed size can make a sound model take long. A user would cancel that, and so do we.
  std::stop_source stop_;
  std::jthread timer_{[this](const std::stop_token &done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, done, std::chrono::seconds(5),
                                           [] { return false; });
    stop_.request_stop();
  }};

public:
  const testing::ScratchFolder folder;
  const fs::path file;
  /// For choices that vary from input to input, and are the same in a replay.
  const uint32_t seed;
  const Job job{stop_.get_token(), nullptr};
};

namespace {

void require(bool holds, const char *promise) {
  if (!holds)
    throw std::logic_error(std::string("it is not true that ") + promise);
}

/// A small float model, for the files that make sense only beside one.
fs::path placeModel(const Trial &trial) {
  static const std::string model = contentsOf(sourcePath("tests/session/version1/model.mlir"));
  return trial.folder.write("model.mlir", model);
}

void exportAndRead(const Trial &trial, Session &session, std::string_view name) {
  const fs::path path = trial.folder / name;
  if (trial.attempt([&] { session.exportModel(path, /*acceptLosses=*/true, trial.job); }))
    // A refusal here is a finding: we must be able to read what we wrote.
    Session(path).state();
}

void execute(const Trial &trial, Session &session) {
  trial.attempt([&] {
    session.setSamples({.randomCount = 2}, trial.job);
    session.writeOutputs(trial.folder / "outputs.npz", trial.seed % 4 == 0, trial.job);
  });
}

void inspect(const Trial &trial, Session &session, const snapshot::Target &device) {
  constexpr size_t mostTensors = 8;
  const auto model = session.state().snapshot;
  trial.attempt([&] {
    const snapshot::Folding folding{.openLevels = trial.seed % 3};
    drawing::writeSvg(drawing::buildScenes(*model, folding, trial.job), {}, drawing::Legend(*model),
                      llvm::nulls(), trial.job);
  });
  trial.attempt([&] { session.irListing(trial.job); });
  trial.attempt([&] { session.check(device, trial.job); });
  const std::vector<snapshot::Tensor> &tensors = model->graphs.front().tensors;
  for (size_t index = 0; index < std::min(tensors.size(), mostTensors); ++index) {
    const auto tensor = static_cast<snapshot::Index>(index);
    trial.attempt([&] {
      concerning(trial.file.string(), [&] {
        session.why(0, tensor);
        if (tensors[index].constant == tensor)
          session.weights(0, tensor, trial.job);
      });
    });
  }
}

void compare(const Trial &trial, Session &session) {
  trial.attempt([&] {
    const auto comparison = session.compare(snapshot::Detail::Layers, trial.job);
    for (const auto write : {report::writeJson, report::writeCsv, report::writeHtml})
      write({*comparison, trial.file}, llvm::nulls());
  });
}

/// Opens the model, or does nothing if it is refused.
void withModel(const Trial &trial, const fs::path &model, llvm::function_ref<void(Session &)> use) {
  std::optional<Session> session;
  if (trial.attempt([&] { session.emplace(model, trial.job).state(); }))
    use(*session);
}

void readModel(const Trial &trial) {
  withModel(trial, trial.file, [&](Session &session) {
    exportAndRead(trial, session, trial.seed % 2 == 0 ? "copy.tflite" : "copy.mlir");
  });
}

void runModel(const Trial &trial) {
  withModel(trial, trial.file, [&](Session &session) { execute(trial, session); });
}

void workOnModel(const Trial &trial) {
  withModel(trial, trial.file, [&](Session &session) {
    using recipe::Mode;
    static constexpr std::array modes = {Mode::Int8,    Mode::Int8,       Mode::Int8, Mode::Int16x8,
                                         Mode::Dynamic, Mode::WeightOnly, Mode::Fp16};
    static const std::vector<snapshot::Target> devices = snapshot::commonTargets();
    Dice dice(trial.seed);
    const snapshot::Target &device = dice.among(devices);
    recipe::Recipe recipe{.mode = dice.among(modes)};
    recipe.perTensor = recipe.mode != Mode::Fp16 && dice.oneIn(4);
    if (recipe.mode == Mode::Int8)
      recipe.io = static_cast<recipe::IoType>(dice.below(3));

    inspect(trial, session, device);
    trial.attempt([&] { session.setSamples({.randomCount = 2}, trial.job); });
    trial.attempt([&] {
      session.setRecipe(recipe);
      session.run(trial.job);
    });
    compare(trial, session);
    inspect(trial, session, device);
    trial.attempt([&] { session.fixAll(device, trial.job); });
    exportAndRead(trial, session, "result.tflite");
  });
}

void readCheckpoint(const Trial &trial) {
  const fs::path model = trial.folder / "saved";
  fs::copy(sourcePath("tests/tensorflow/saved_model"), model, fs::copy_options::recursive);
  fs::rename(trial.file, model / "variables/variables.index");
  withModel(trial, model, [](Session &) {});
}

void readSamples(const Trial &trial) {
  using enum ElementType;
  const std::vector<samples::Input> signatures[] = {
      {{{"image"}, Float32, samples::Shape{1, 8, 8, 1}}},
      {{{"x"}, Float32}},
      {{{"x"}, Int8, samples::Shape{-1, 3}, /*isQuantized=*/true}, {{"ids"}, Int32}},
  };
  for (const std::vector<samples::Input> &inputs : signatures)
    trial.attempt([&] { samples::survey({trial.file, inputs}, trial.job); });
}

void applyRecipe(const Trial &trial) {
  recipe::Recipe recipe;
  if (!trial.attempt([&] { recipe = recipe::readRecipe(trial.file); }))
    return;
  recipe::writeRecipe(recipe, trial.file);
  const std::string written = contentsOf(trial.file);
  recipe::writeRecipe(recipe::readRecipe(trial.file), trial.file);
  require(contentsOf(trial.file) == written, "a recipe is read as it was written");
  withModel(trial, placeModel(trial), [&](Session &session) {
    trial.attempt([&] {
      session.setSamples({.randomCount = 2}, trial.job);
      session.setRecipe(recipe);
      session.run(trial.job);
    });
  });
}

void restoreSession(const Trial &trial) {
  session::SavedSession saved;
  if (!trial.attempt([&] { saved = session::readSession(trial.file); }))
    return;
  // A changed path might name any file of this machine.
  saved.model = placeModel(trial);
  saved.reference = saved.reference.empty() ? fs::path() : saved.model;
  saved.samples.path.clear();
  saved.samples.bySignature.clear();
  trial.attempt([&] {
    session::Project project(saved, trial.job);
    project.save(trial.folder / "again.qlens", saved.view);
  });
}

void propagateForDevice(const Trial &trial) {
  static const std::string model = contentsOf(sourcePath("resources/samples/digits_cnn.tflite"));
  withModel(trial, trial.folder.write("model.tflite", model), [&](Session &session) {
    trial.attempt([&] {
      session.setSamples({.randomCount = 1}, trial.job);
      session.runPasses(
          "calibrate, quant-wrap-regions, xla-hlo-propagate-quant{target=" + trial.file.string() +
              "}, quant-unwrap-regions, tfl-quantize, tfl-post-quantize",
          trial.job);
    });
    exportAndRead(trial, session, "result.tflite");
  });
}

} // namespace

void Target::run(std::string_view input) const {
  use(Trial(fileName, input));
}

std::span<const Target> allTargets() {
  static constexpr Target targets[] = {
      {"tflite", "input.tflite", mutateTflite, readModel},
      {"execution", "input.tflite", mutateTflite, runModel},
      {"model", "input.tflite", mutateTflite, workOnModel},
      {"mlir", "input.mlir", mutateText, workOnModel},
      {"graphdef", "input.pb", mutateGraph, readModel},
      {"checkpoint", "input.index", mutateBytes, readCheckpoint},
      {"samples", "input.npz", mutateBytes, readSamples},
      {"recipe", "input.json", mutateText, applyRecipe},
      {"session", "input.qlens", mutateText, restoreSession},
      {"device", "input.json", mutateText, propagateForDevice},
  };
  return targets;
}

const Target &targetNamed(std::string_view name) {
  const auto found = std::ranges::find(allTargets(), name, &Target::name);
  if (found == allTargets().end())
    fail("there is no fuzz target '{0}'; there are {1}", printable(name),
         llvm::join(llvm::map_range(allTargets(),
                                    [](const Target &target) { return std::string(target.name); }),
                    ", "));
  return *found;
}

} // namespace quantlens::fuzz
