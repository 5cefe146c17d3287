#include "app/Bundle.h"
#include "app/SelfDescription.h"
#include "app/cli/Commands.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/raw_ostream.h>

#include <csignal>

namespace {
using namespace quantlens;
using cli::Arguments;

constexpr int badInput = static_cast<int>(cli::Status::BadInput);

class CommandLine {
public:
  CommandLine() : app_("Debugs and quantizes TensorFlow Lite models.", "quantlens-cli") {
    app_.require_subcommand(1);
    app::addSelfDescription(app_);

    add("info", "Show signatures, ops, precisions, chains and sizes", cli::info)
        ->add_flag("--ops", arguments_.listsOps, "Also list every op with its id");

    CLI::App *convert = add("convert", "Write the model as .tflite or .mlir", cli::convert);
    addModelOutput(convert);
    convert->add_option("--passes", arguments_.passes, "A pass pipeline to run first");
    addSamples(convert);

    addExtract(add("extract", "Write some of the ops as a model of their own", cli::extract));

    CLI::App *run = add("run", "Run the model on samples and store its outputs", cli::run);
    addSamples(run);
    addOutput(run, "The .npz file to write");
    run->add_flag("--all-tensors", arguments_.allTensors, "Store every op's results");

    CLI::App *quantize =
        add("quantize", "Quantize a float model, or edit a quantized one", cli::quantize);
    addSamples(quantize);
    addModelOutput(quantize);
    addRecipe(quantize);
    arguments_.recipe.addSaving(*quantize);

    CLI::App *compare = add("compare", "Measure each layer's quantization error", cli::compare);
    compare->add_option("QUANTIZED", arguments_.otherModel,
                        "The quantized form of MODEL; without it, MODEL is held against its "
                        "dequantized twin");
    addSamples(compare);
    compare->add_option("-o,--output", arguments_.reports, "A .html, .csv or .json report to write")
        ->allow_extra_args(false);
    compare->add_flag("--all-layers", arguments_.allLayers,
                      "Print every layer, not just the worst");
    compare->add_flag("--exhaustive", arguments_.exhaustive,
                      "Take the local error of large tensors from every sample");

    CLI::App *diff = add("diff", "List how the ops of two models differ", cli::diff);
    diff->add_option("OTHER", arguments_.otherModel, "The model to hold against MODEL")
        ->type_name("PATH")
        ->required();
    diff->add_flag("--strict", arguments_.check.isStrict, "Fail if there is any difference");

    addCheck(add("check", "Find what a runtime refuses or what costs accuracy", cli::check));

    CLI::App *tune = add("tune", "Find the most accurate int8 model", cli::tune);
    addSamples(tune);
    addModelOutput(tune);
    addRecipe(tune);
    arguments_.recipe.addSaving(*tune);
    tune->add_option("--target-sqnr", arguments_.targetSqnr,
                     "Widen ops until each output has this SQNR, in dB");
    tune->add_option("--max-accuracy-drop", arguments_.maxAccuracyDrop,
                     "Widen ops until at most so many percentage points of accuracy are lost");

    CLI::App *sensitivity =
        add("sensitivity", "Rank ops and regions by what widening them wins", cli::sensitivity);
    addSamples(sensitivity);
    addRecipe(sensitivity);

    CLI::App *why = add("why", "Show the causes of a tensor's scale", cli::why);
    why->add_option("TENSOR", arguments_.tensor, "Its name; without one, all quantized tensors");
    why->add_option("--passes", arguments_.passes,
                    "A pass pipeline to run in place of the usual one");
    addSamples(why);
    addRecipe(why);

    CLI::App *render = add("render", "Draw the graph", cli::render);
    addOutput(render, "The .svg file to write");
    CLI::Option *fold =
        render
            ->add_option("--fold", arguments_.foldedLevel,
                         "Draw the groups of this level as single cards; 1 is the outermost")
            ->type_name("LEVEL")
            ->check(CLI::Range(1, 99));
    render->add_flag("--no-groups", arguments_.hidesGroups, "Draw no frames around name scopes")
        ->excludes(fold);
  }

  int execute(int argc, char **argv) {
    try {
      app_.parse(argc, argv);
      return static_cast<int>(status_);
    } catch (const CLI::Success &done) {
      return app_.exit(done);
    } catch (const CLI::RequiredError &) {
      if (app_.get_subcommands().empty() && argc > 1)
        throw CLI::ParseError(std::string("there is no command '") + argv[1] + "'", badInput);
      throw;
    }
  }

private:
  CLI::App *add(const char *name, const char *summary, cli::Status (*command)(const Arguments &)) {
    CLI::App *parser = app_.add_subcommand(name, summary);
    parser
        ->add_option(
            "MODEL", arguments_.model,
            "A .tflite, .mlir, .pb or .pbtxt file, a SavedModel folder, or a .qlens session")
        ->required();
    parser->add_option("--signature", arguments_.signature, "The signature to use");
    parser->add_option("--inputs", arguments_.inputs, "A TensorFlow graph's input tensors: A,B");
    parser->add_option("--outputs", arguments_.outputs, "Its output tensors");
    parser->add_option("--input-shapes", arguments_.inputShapes, "Its inputs' shapes: 1x49x10,?x3");
    parser->add_flag("--json", arguments_.json, "Print one JSON object");
    return parser->callback([this, command] {
      try {
        status_ = command(arguments_);
      } catch (const std::bad_alloc &) {
        fail("{0}: there is not enough memory", arguments_.model);
      }
    });
  }

  void addSamples(CLI::App *parser) { arguments_.samples.addTo(*parser); }

  void addRecipe(CLI::App *parser) { arguments_.recipe.addTo(*parser); }

  void addExtract(CLI::App *parser) {
    addModelOutput(parser);
    parser->add_option("--ops", arguments_.ops, "The ops' ids, as `info --ops` lists them: 4,9-12")
        ->type_name("IDS")
        ->excludes(parser->get_option("--inputs")->description("The tensors to start at: A,B"))
        ->excludes(parser->get_option("--outputs")->description("The tensors to end at"));
    addSamples(parser);
    parser
        ->add_option("--save-inputs", arguments_.savedInputs,
                     "Also write what the samples bring to its inputs to this .npz file")
        ->type_name("FILE");
  }

  void addCheck(CLI::App *parser) {
    cli::CheckArguments &own = arguments_.check;
    addSamples(parser);
    parser->add_option("--reference", own.reference, "The float model to compare with");
    parser->add_flag("--strict", own.isStrict, "Fail on warnings too");
    parser->add_flag("--preview", own.preview, "Measure what each fix would do");
    addModelOutput(parser);
    CLI::Option *output = parser->get_option("--output")->required(false);
    CLI::Option *fix = parser->add_flag("--fix", own.fix, "Apply the fixes that need no choice");
    fix->needs(output);
    output->needs(fix);
    parser->add_option("--choose", own.choices, "Also apply a finding's first or Nth fix: ID[:N]")
        ->allow_extra_args(false)
        ->needs(fix);
  }

  void addOutput(CLI::App *parser, const char *summary) {
    parser->add_option("-o,--output", arguments_.output, summary)->required();
  }

  void addModelOutput(CLI::App *parser) {
    addOutput(parser, "The .tflite or .mlir file to write");
    parser
        ->add_option("--target", arguments_.target,
                     "What to check for: tflite, tflite:VERSION, micro or accelerator")
        ->type_name("TARGET");
    parser->add_flag("--accept-losses", arguments_.acceptLosses,
                     "Write even if the model has fields that are newer than QuantLens");
  }

  CLI::App app_;
  Arguments arguments_;
  cli::Status status_ = cli::Status::Done;
};

} // namespace

int main(int argc, char **argv) {
  // Too large a file is then an error like any other, rather than the end of the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    app::useBundledFiles();
    return CommandLine().execute(argc, argv);
  } catch (const CLI::ParseError &error) {
    llvm::errs() << "quantlens-cli: " << printable(error.what()) << " (see --help)\n";
  } catch (const std::exception &error) {
    llvm::errs() << "quantlens-cli: " << printable(error.what()) << '\n';
  }
  return badInput;
}
