#include "core/session/SessionFile.h"

#include "core/recipe/RecipeFile.h"
#include "core/snapshot/Targets.h"
#include "core/support/File.h"
#include "core/support/JsonFields.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace quantlens::session {
namespace fs = std::filesystem;
namespace json = llvm::json;
using llvm::StringRef;
using snapshot::Tuning;

namespace {

constexpr int64_t formatVersion = 1;
constexpr StringRef formatName = "quantlens-session";

// Each `members` lists one object of the file, for both reading and writing. A key that has been
// released keeps its name and its meaning.

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void members(Is<formats::ImportOptions> auto &options, auto member) {
  member("inputs", options.inputs);
  member("outputs", options.outputs);
  member("input_shapes", options.inputShapes);
  member("signature", options.signature);
}

void members(Is<samples::Normalisation> auto &normalisation, auto member) {
  member("mean", normalisation.mean);
  member("deviation", normalisation.deviation);
  member("bgr", normalisation.isBgr);
}

void members(Is<samples::Source> auto &source, auto member) {
  member("file", source.path);
  member("by_signature", source.bySignature);
  member("normalisation", source.normalisation);
  member("random", source.randomCount);
}

void members(Is<Tuning::Stage> auto &stage, auto member) {
  member("title", stage.title);
  member("sqnr_db", stage.sqnrDb);
  member("kept", stage.wasKept);
}

void members(Is<Tuning::Point> auto &point, auto member) {
  member("title", point.title);
  member("sqnr_db", point.sqnrDb);
  member("int8_mac_share", point.int8MacShare);
}

void members(Is<Tuning::Output> auto &output, auto member) {
  member("name", output.name);
  member("start_sqnr_db", output.startSqnrDb);
  member("sqnr_db", output.sqnrDb);
}

void members(Is<Tuning> auto &report, auto member) {
  member("start_sqnr_db", report.startSqnrDb);
  member("sqnr_db", report.sqnrDb);
  member("accuracy_drop", report.accuracyDrop);
  member("int8_mac_share", report.int8MacShare);
  member("stages", report.stages);
  member("curve", report.curve);
  member("goal_met", report.isGoalMet);
  member("cancelled", report.wasCancelled);
  member("random_inputs", report.isFromRandomInputs);
  member("outputs", report.outputs);
  member("fitted_samples", report.fittedSampleCount);
  member("held_out_samples", report.heldOutSampleCount);
  member("rules", report.rules);
  member("damage", report.damage);
}

void members(Is<TunedModel> auto &tuned, auto member) {
  member("report", tuned.report);
  member("ids", tuned.ids);
  member("mlir", tuned.mlir);
}

void members(Is<SavedStep> auto &step, auto member) {
  member("title", step.title);
  member("pipeline", step.pipeline);
  member("stage", step.stage);
  member("rules", step.rules);
  member("tuned", step.tuned);
}

void members(Is<View::Camera> auto &camera, auto member) {
  member("graph", camera.graph);
  member("x", camera.x);
  member("y", camera.y);
  member("zoom", camera.zoom);
}

void members(Is<View::Beside> auto &beside, auto member) {
  member("file", beside.file);
  member("step", beside.step);
}

void members(Is<snapshot::Folding> auto &folding, auto member) {
  member("shown", folding.showsGroups);
  member("open_levels", folding.openLevels);
  member("folded", folding.folded);
  member("unfolded", folding.unfolded);
}

void members(Is<View> auto &view, auto member) {
  member("target", view.target);
  member("selection", view.selection);
  member("colouring", view.colouring);
  member("camera", view.camera);
  member("beside", view.beside);
  member("groups", view.folding);
}

void members(Is<SavedSession> auto &session, auto member) {
  member("model", session.model);
  member("model_digest", session.modelDigest);
  member("import", session.importOptions);
  member("reference", session.reference);
  member("samples", session.samples);
  member("samples_digest", session.samplesDigest);
  member("recipe", session.recipe);
  member("current", session.current);
  member("small_steps", session.position);
  member("view", session.view);
  member("steps", session.steps);
}

template <typename T>
concept HasMembers = requires(T &object) { members(object, [](StringRef, auto &) {}); };

/// Links among the folders are followed, since ".." would follow them; a linked file stays a link.
fs::path resolved(const fs::path &path) {
  const fs::path whole = fs::absolute(path);
  std::error_code code;
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), code);
  return code ? whole : folder / whole.filename();
}

class Writer {
public:
  Writer(llvm::raw_ostream &out, fs::path folder)
      : stream_(out, /*IndentSize=*/2), folder_(std::move(folder)) {}

  void writeAll(const SavedSession &session) {
    stream_.object([&] {
      stream_.attribute("format", formatName);
      stream_.attribute("version", formatVersion);
      writeMembers(session);
    });
  }

  /// The stream cannot be left half way, so this is looked at afterwards.
  const std::string &textThatIsNotUtf8() const { return notUtf8_; }

private:
  void writeMembers(const auto &object) {
    members(object, [&](StringRef key, const auto &value) { writeMember(key, value); });
  }
  template <typename T>
  void writeMember(StringRef key, const std::optional<T> &value) {
    if (value)
      writeMember(key, *value);
  }
  void writeMember(StringRef key, const auto &value) {
    if constexpr (requires { value.empty(); })
      if (value.empty())
        return;
    stream_.attributeBegin(checked(key));
    write(value);
    stream_.attributeEnd();
  }

  StringRef checked(StringRef text) {
    if (json::isUTF8(text))
      return text;
    notUtf8_ = printable(text);
    return {};
  }

  void write(const std::string &text) { stream_.value(checked(text)); }
  void write(std::integral auto number) { stream_.value(number); }
  void write(double number) {
    if (std::isfinite(number))
      stream_.value(number);
    else
      stream_.value(std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
  }
  void write(const fs::path &path) {
    const fs::path whole = resolved(path);
    stream_.object([&] {
      writeMember("path", whole.lexically_relative(folder_).string());
      writeMember("last_seen", whole.string());
    });
  }
  void write(const snapshot::Target &target) { write(nameOf(target)); }
  void write(const recipe::Recipe &recipe) {
    stream_.value(parseJson(recipe::formatRecipe(recipe)));
  }
  void write(const std::vector<recipe::Rule> &rules) {
    stream_.rawValue(recipe::formatRules(rules));
  }
  void write(const std::vector<uint64_t> &ids) {
    stream_.rawValue(formatted("{0}", json::Value(ids)));
  }
  void write(const std::map<std::string, fs::path> &paths) {
    stream_.object([&] {
      for (const auto &[key, path] : paths)
        writeMember(key, path);
    });
  }
  void write(const std::ranges::range auto &items) {
    stream_.array([&] {
      for (const auto &item : items)
        write(item);
    });
  }
  void write(const HasMembers auto &object) {
    stream_.object([&] { writeMembers(object); });
  }

  json::OStream stream_;
  fs::path folder_;
  std::string notUtf8_;
};

class Reader {
public:
  explicit Reader(fs::path folder) : folder_(std::move(folder)) {}

  /// A member that is left out, or null, keeps its default.
  void read(const json::Value &value, HasMembers auto &object) const {
    const json::Object &given = required(value.getAsObject(), "an object");
    std::vector<StringRef> known;
    members(object, [&](StringRef key, auto &member) {
      known.push_back(key);
      if (const json::Value *found = given.get(key); found && !found->getAsNull())
        concerning(key.str(), [&] { read(*found, member); });
    });
    for (const auto &member : given)
      if (!llvm::is_contained(known, StringRef(member.first)))
        fail("'{0}' is none of {1}", printable(StringRef(member.first)), llvm::join(known, ", "));
  }

private:
  template <typename Maybe>
  static auto required(const Maybe &maybe, const char *kind) -> decltype(*maybe) {
    if (!maybe)
      fail("it must be {0}", kind);
    return *maybe;
  }

  static void read(const json::Value &value, std::string &text) {
    text = required(value.getAsString(), "a string");
  }
  static void read(const json::Value &value, bool &flag) {
    flag = required(value.getAsBoolean(), "true or false");
  }
  template <std::integral T>
  static void read(const json::Value &value, T &number) {
    const int64_t given = required(value.getAsInteger(), "a whole number");
    if (!std::in_range<T>(given))
      fail("{0} is out of range", given);
    number = static_cast<T>(given);
  }
  template <std::floating_point T>
  static void read(const json::Value &value, T &number) {
    if (value == "inf" || value == "-inf")
      number = value == "inf" ? INFINITY : -INFINITY;
    else
      number = value == "nan" ? NAN : static_cast<T>(required(value.getAsNumber(), "a number"));
  }
  void read(const json::Value &value, fs::path &path) const {
    const JsonFields fields(value, {"path", "last_seen"});
    path = (folder_ / fields.get<std::string>("path")).lexically_normal();
    // The session may have been moved without its files.
    const fs::path lastSeen = fields.get<std::string>("last_seen", "");
    if (std::error_code code; !fs::exists(path, code) && fs::exists(lastSeen, code))
      path = lastSeen;
  }
  static void read(const json::Value &value, snapshot::Target &target) {
    target = snapshot::parseTarget(required(value.getAsString(), "a string"));
  }
  static void read(const json::Value &value, recipe::Recipe &recipe) {
    recipe = recipe::recipeFrom(value);
  }
  static void read(const json::Value &value, std::vector<recipe::Rule> &rules) {
    rules = recipe::parseRules(formatted("{0}", value));
  }
  void read(const json::Value &value, std::map<std::string, fs::path> &paths) const {
    for (const auto &[key, path] : required(value.getAsObject(), "an object"))
      read(path, paths[key.str()]);
  }
  template <typename T>
  void read(const json::Value &value, std::optional<T> &maybe) const {
    read(value, maybe.emplace(T{}));
  }
  template <typename T>
  void read(const json::Value &value, std::vector<T> &items) const {
    for (const json::Value &item : required(value.getAsArray(), "a list"))
      concerning(formatted("item {0}", items.size() + 1),
                 [&] { read(item, items.emplace_back()); });
  }
  void read(const json::Value &value, std::set<std::string> &texts) const {
    std::vector<std::string> listed;
    read(value, listed);
    texts = {listed.begin(), listed.end()};
  }
  void read(const json::Value &value, std::array<float, 3> &channels) const {
    std::vector<float> numbers;
    read(value, numbers);
    if (numbers.size() != channels.size())
      fail("it must be three numbers");
    std::ranges::copy(numbers, channels.begin());
  }

  fs::path folder_;
};

/// Before all else: a newer file may well have keys that we do not know.
void takeHeader(json::Value &value) {
  json::Object *object = value.getAsObject();
  if (!object || object->getString("format") != formatName)
    fail(R"(this is not a session: it must be an object with "format": "{0}")", formatName);
  const int64_t version = object->getInteger("version").value_or(0);
  if (version > formatVersion)
    fail("this session has version {0}, which needs a newer QuantLens; this one reads version {1}",
         version, formatVersion);
  if (version != formatVersion)
    fail("version must be the number {0}", formatVersion);
  object->erase("format");
  object->erase("version");
}

void validate(const SavedSession &session) {
  if (session.model.empty())
    fail("'model' is missing");
  if (session.current > session.steps.size())
    fail("current: there is no step {0}", session.current);
  for (const auto [index, step] : llvm::enumerate(session.steps))
    if (step.pipeline.empty() && !step.tuned)
      fail("steps: item {0}: 'pipeline' is missing", index + 1);
  if (const std::optional<View::Camera> &camera = session.view.camera;
      camera && !std::isfinite(camera->x + camera->y + camera->zoom))
    fail("view: camera: its numbers must be finite");
}

} // namespace

bool isSessionFile(const fs::path &path) {
  return lowerCaseExtension(path) == ".qlens";
}

SavedSession readSession(const fs::path &path) {
  const Bytes file = readFile(path);
  return concerning(path.string(), [&] {
    json::Value value = parseJson(textOf(file));
    takeHeader(value);
    SavedSession session;
    Reader(resolved(path).parent_path()).read(value, session);
    validate(session);
    // Such a camera was saved before there were groups, and looks at a graph without frames.
    if (session.view.camera && !session.view.folding)
      session.view.folding = {.showsGroups = false};
    return session;
  });
}

void writeSession(const SavedSession &session, const fs::path &path) {
  // Any other name might be the model's own, and could not be opened again.
  if (!isSessionFile(path))
    fail("{0}: a session's name must end in .qlens", path.string());
  writeFileAtomically(path, [&](llvm::raw_ostream &out) {
    Writer writer(out, resolved(path).parent_path());
    writer.writeAll(session);
    out << '\n';
    if (!writer.textThatIsNotUtf8().empty())
      fail("{0}: cannot be written: '{1}' is not UTF-8", path.string(), writer.textThatIsNotUtf8());
  });
}

} // namespace quantlens::session
