"""The sweep as one would write it with scikit-learn, Hydra and MLflow alone: the yardstick.

It does the same work as `svmlab run -m reference=none`, and avoids the usual waste: it logs in
batches, names the model's requirements, predicts each set of rows once and runs folds on all cores.
"""

import time
from dataclasses import asdict, dataclass

import hydra
import mlflow
import numpy as np
from hydra.core.config_store import ConfigStore
from matplotlib.figure import Figure
from omegaconf import OmegaConf
from sklearn.datasets import make_classification
from sklearn.metrics import ConfusionMatrixDisplay, balanced_accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.svm import SVC


@dataclass
class Config:
    n_samples: int = 10_000
    kernel: str = "rbf"
    C: float = 1.0
    gamma: float = 0.1
    seed: int = 0


ConfigStore.instance().store("config", Config)


def _figures(model: SVC, X, y, y_test, decisions, predicted) -> dict[str, Figure]:
    """Four of our five: scikit-learn keeps no history of its convergence."""
    names = "decision_regions", "decision_values", "support_vectors", "confusion"
    figures = {name: Figure(figsize=(6.4, 4.8), dpi=150) for name in names}
    regions, values, support, confusion = (figure.subplots() for figure in figures.values())
    u, v = np.meshgrid(*(np.linspace(X[:, k].min(), X[:, k].max(), 50) for k in (0, 1)))
    grid = np.tile(X.mean(axis=0), (u.size, 1))
    grid[:, 0], grid[:, 1] = u.ravel(), v.ravel()
    surface = model.decision_function(grid).reshape(u.shape)
    regions.contourf(u, v, surface, alpha=0.3)
    regions.contour(u, v, surface, levels=[-1, 0, 1], colors="k")
    regions.scatter(*X[:2000, :2].T, c=y[:2000], s=4)
    values.hist([decisions[y_test == label] for label in model.classes_], bins=40)
    support.bar(model.classes_, model.n_support_)
    ConfusionMatrixDisplay.from_predictions(y_test, predicted, ax=confusion)
    return figures


@hydra.main(config_name="config", version_base="1.3")
def main(given) -> float:
    config = OmegaConf.to_object(given)
    rows = make_classification(
        config.n_samples, 10, n_informative=10, n_redundant=0, random_state=config.seed
    )
    X, X_test, y, y_test = train_test_split(*rows, stratify=rows[1], random_state=config.seed)
    model = SVC(kernel=config.kernel, C=config.C, gamma=config.gamma)
    folds = StratifiedKFold(5, shuffle=True, random_state=config.seed)
    score = cross_val_score(model, X, y, cv=folds, n_jobs=-1).mean()
    start = time.perf_counter()
    model.fit(X, y)
    seconds = time.perf_counter() - start
    decisions = model.decision_function(X_test)
    predicted = model.classes_[(decisions > 0).astype(int)]
    metrics = {
        "accuracy_cv": score,
        "accuracy_train": model.score(X, y),
        "accuracy_test": np.mean(predicted == y_test),
        "balanced_accuracy_test": balanced_accuracy_score(y_test, predicted),
        "f1_macro_test": f1_score(y_test, predicted, average="macro"),
        "n_support": len(model.support_),
        "fit_seconds": seconds,
    }
    with mlflow.start_run():
        mlflow.log_params(asdict(config))
        mlflow.log_metrics(metrics)
        for name, figure in _figures(model, X, y, y_test, decisions, predicted).items():
            mlflow.log_figure(figure, f"plots/{name}.png")
        mlflow.sklearn.log_model(
            model, name="model", input_example=X[:3], pip_requirements=["scikit-learn"]
        )
    return score


if __name__ == "__main__":
    main()
