"""Every command's arguments and help."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from svmlab import __version__
from svmlab.stages.graph import STAGES

_RUN_HELP = """\
common settings (the first value is the default):
  dataset=synthetic|file|separable|moons|circles|iris|wine|breast_cancer|digits
  kernel=rbf|linear|poly|sigmoid   kernel.gamma=scale   C=1   tol=0.001
  solver=auto|smo|linear|cvxopt|gradient   multiclass=ovr|ovo
  search=none|grid   reference=sklearn|none   test_size=0.25   seed=0
  experiment=hard_margin|kernel_binary|kernel_multiclass

examples:
  svmlab run kernel=poly C=10
  svmlab run dataset=file dataset.path=mine.csv dataset.target=outcome search=grid
  svmlab run -m kernel=linear,rbf C=0.1,1,10
  svmlab run --cfg job    (print every setting; Hydra's other flags work too)
"""
_PREDICT_HELP = """\
FILE is read as the training file was. Where it differs in a way that cannot be told
from its content, the error names the setting to add, such as dataset.decimal=comma.

example:
  svmlab predict 3f2a new.csv -o predictions.csv
"""
_REPRODUCE_HELP = """\
It reports identical, within tolerance or different (exit status 1), and what has changed
in the data, code and versions. dataset.path and dataset.test_path find files that moved.
"""
_RUN_ID = "a run's id, a unique start of it, or the run's folder"


def parse(argv: Sequence[str]) -> Namespace:
    parser = _build()
    arguments, rest = parser.parse_known_args(argv)
    if arguments.command == "run":
        arguments.hydra = rest
    elif "dataset" in arguments and all(map(_is_dataset_setting, rest)):
        arguments.dataset = dict(word.removeprefix("dataset.").split("=", 1) for word in rest)
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


def _is_dataset_setting(word: str) -> bool:
    return word.startswith("dataset.") and "=" in word


def _build() -> ArgumentParser:
    about = "Fit a support vector machine beside scikit-learn's, compare them, and record the run."
    parser = ArgumentParser(prog="svmlab", description=about)
    parser.add_argument("--version", action="version", version=f"svmlab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **options: Any) -> ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
            **options,
        )

    usage = "svmlab run [-m] [SETTING=VALUE ...]"
    run = command("run", "fit, compare, plot and record", usage=usage, epilog=_RUN_HELP)
    run.add_argument("-m", "--multirun", action="store_true", help="run every combination")

    ui = command("ui", "open the runs in MLflow's UI, on this machine only")
    ui.add_argument("--port", type=int, help="default: 5000, or any free port if that is taken")
    ui.add_argument("--no-browser", action="store_true", help="only print the address")

    usage = "svmlab predict RUN_ID FILE [-o OUTPUT] [--scores] [dataset.SETTING=VALUE ...]"
    summary = "label a file's rows with a run's model, as CSV"
    predict = command("predict", summary, usage=usage, epilog=_PREDICT_HELP)
    predict.add_argument("run", metavar="RUN_ID", help=_RUN_ID)
    predict.add_argument("file", metavar="FILE", type=Path, help="CSV, xlsx, Parquet, ARFF, LIBSVM")
    predict.add_argument("-o", "--output", type=Path, help="default: standard output")
    predict.add_argument("--scores", action="store_true", help="add the decision values")
    predict.set_defaults(dataset={})

    usage = "svmlab reproduce RUN_ID [dataset.path=FILE] [dataset.test_path=FILE]"
    summary = "compute a run again from its record, and compare"
    reproduce = command("reproduce", summary, usage=usage, epilog=_REPRODUCE_HELP)
    reproduce.add_argument("run", metavar="RUN_ID", help=_RUN_ID)
    reproduce.set_defaults(dataset={})

    init = command("init", "start a project of your own, with conf/, git and DVC")
    init.add_argument("folder", metavar="DIR", type=Path, help="files already there are kept")

    names = ["configure", "source", *STAGES, "track"]
    stage = command("stage", "run one stage of dvc.yaml; `dvc repro` calls this")
    stage.add_argument("name", choices=names, metavar="NAME", help=", ".join(names))
    return parser
