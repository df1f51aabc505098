"""A run's settings as one validated object. Their defaults live in conf/ alone."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from svmlab import data
from svmlab.errors import UserError
from svmlab.project import located

SWEEP_FOLDS = 5

# Strict, so that `C=true` is not taken for 1.
Number = Annotated[float, Field(strict=True)]
Whole = Annotated[int, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
Finite = Annotated[Positive, Field(allow_inf_nan=False)]
Grid = Annotated[list[Finite], Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Kernel(Section):
    name: str
    gamma: Number | str
    degree: Whole
    coef0: Number


class Solver(Section):
    model_config = ConfigDict(extra="allow")  # the other keys are the solver's own options
    name: str


class Search(Section):
    name: Literal["none", "grid"]
    Cs: Grid | None = None
    gammas: Grid | None = None
    folds: Annotated[Whole, Field(ge=2)] | None = None


class Reference(Section):
    name: Literal["none", "sklearn"]
    max_time: Finite | None = None


class Plots(Section):
    show: bool


class Tracking(Section):
    experiment: Annotated[str, Field(min_length=1, max_length=250)]


class Settings(Section):
    svmlab: Literal[1]
    dataset: dict[str, Any]  # with its paths as they were given
    kernel: Kernel
    solver: Solver
    search: Search
    reference: Reference
    C: Positive
    tol: Finite
    multiclass: Literal["ovr", "ovo"]
    class_weight: (
        Literal["balanced"] | dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] | None
    )
    max_iter: Whole
    max_time: Positive | None
    cache_size: Finite
    n_jobs: Whole | None
    seed: Annotated[Whole, Field(ge=0, lt=2**32)]
    test_size: Annotated[Number, Field(ge=0, lt=1)]
    scale: Literal[data.SCALES]  # type: ignore[valid-type]
    cv: Literal[0] | Annotated[Whole, Field(ge=2)]
    force: bool
    plots: Plots
    tracking: Tracking
    root: Annotated[Path, Field(exclude=True)]

    def located_dataset(self) -> dict[str, Any]:
        """The data set's settings with absolute paths."""
        given = {key: str(path) for key in data.PATH_KEYS if (path := self.dataset.get(key))}
        return self.dataset | {key: str(located(self.root, path)) for key, path in given.items()}

    def used(self) -> dict[str, Any]:
        """The settings that bear on the results. Runs for which these are equal are the same."""
        from svmlab.svm import KERNELS

        used = self.model_dump(exclude={"svmlab", "force", "plots", "tracking"}, exclude_none=True)
        parameters = KERNELS[self.kernel.name].parameters
        used["kernel"] = {key: used["kernel"][key] for key in ("name", *parameters)}
        if "gamma" not in parameters:
            used["search"].pop("gammas", None)
        if self.search.name != "none":
            del used["C"]
            used["kernel"].pop("gamma", None)
        if "test_path" in self.dataset:
            del used["test_size"]
        return used

    def only(self, names: Iterable[str]) -> "Settings":
        """A view in which any other setting raises, so that no stage can read one unnoticed."""
        return Settings.model_construct(root=self.root, **{n: getattr(self, n) for n in names})

    def problem(self) -> dict[str, Any]:
        """The parameters that our classifier and the reference share, less C and the weights."""
        kernel = self.kernel.model_dump()
        shared = {"tol": self.tol, "cache_size": self.cache_size, "multiclass": self.multiclass}
        return {"kernel": kernel.pop("name"), **kernel, **shared}

    def effort(self) -> dict[str, Any]:
        """The parameters that say how our classifier solves the problem."""
        options = self.solver.model_dump(exclude={"name"}, exclude_none=True)
        limits = {"max_iter": self.max_iter, "max_time": self.max_time, "n_jobs": self.n_jobs}
        return {"solver": self.solver.name, "solver_options": options or None, **limits}


def load_settings(config: Mapping[str, Any], root: Path, *, sweep: bool = False) -> Settings:
    """Validate a composed config without reading any data. Relative paths start at `root`."""
    settings = parse_settings(config, root, sweep=sweep)
    _check_classifier(settings)
    return settings


def parse_settings(config: Mapping[str, Any], root: Path, *, sweep: bool = False) -> Settings:
    """All but the classifier's own checks, which take seconds to import."""
    folds = {"cv": SWEEP_FOLDS if sweep else 0} if config.get("cv") == "auto" else {}
    try:
        settings = Settings.model_validate({**config, **folds, "root": root})
    except ValidationError as error:
        raise UserError(_explain(error, config)) from None
    dataset = data.resolve_settings(settings.located_dataset(), settings.seed)
    paths = {key: str(settings.dataset[key]) for key in data.PATH_KEYS if key in dataset}
    return settings.model_copy(update={"dataset": dataset | paths})


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Settings by the names typed on the command line: `C`, `kernel`, `kernel.gamma`."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        # The keys of class_weight are the user's labels, not names of settings.
        if isinstance(value, Mapping) and key != "class_weight":
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}".removesuffix(".name")] = value
    return flat


def unknown_setting(name: str, names: Iterable[str]) -> str:
    known = {key.lower(): key for key in names if not f"{key}.".startswith(f"{name}.")}
    near = [key for low, key in known.items() if low.endswith(f".{name.lower()}")]
    near = near or [known[low] for low in get_close_matches(name.lower(), known, n=1)]
    remedy = f"did you mean {near[0]}?" if near else "`svmlab run --cfg job` lists them all."
    return f"There is no setting {name}; {remedy}"


def _check_classifier(settings: Settings) -> None:
    from svmlab.svm import KERNELS, SVC

    if settings.kernel.name not in KERNELS:
        raise UserError(f"kernel={settings.kernel.name} is unknown; use {', '.join(KERNELS)}.")
    try:
        SVC(C=settings.C, **settings.problem(), **settings.effort()).check_parameters()
    except ValueError as error:
        raise UserError(str(error)) from None


def _explain(error: ValidationError, config: Mapping[str, Any]) -> str:
    faults = error.errors()
    first = faults[0]
    name = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        return unknown_setting(name, flatten(config))
    if first["type"] == "missing":
        return f"The setting {name} is missing; add it to conf/."
    # A value with several allowed forms has one fault for each, located below its name.
    section = Settings.model_fields[str(first["loc"][0])].annotation
    place = first["loc"][: 2 if section in Section.__subclasses__() else 1]
    forms = [fault["msg"] for fault in faults if fault["loc"][: len(place)] == place]
    allowed = " or ".join(form.partition(" should ")[2] or form for form in forms)
    return f"{'.'.join(map(str, place))}={first['input']} is not allowed; it should {allowed}."
