# ruff: noqa: F821
import os

import lit.formats

config.name = "QuantLens"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.pathsep.join(
    [lit_config.params["programs"], lit_config.params["llvm"], os.environ["PATH"]]
)
config.substitutions += [
    ("%samples", os.path.join(config.test_source_root, "../../resources/samples")),
    # Runs quantlens-cli, and passes only on exit status 2 with one line of output.
    ("%refuses", "sh " + os.path.join(config.test_source_root, "refuses.sh")),
]
