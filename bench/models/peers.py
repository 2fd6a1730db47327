"""Fits each kind's Python peer on the tables that ours.go wrote, and prints its AUC and fit time.

    pip install pandas scikit-learn xgboost-cpu scikit-survival torch pycox
    python bench/models/peers.py WORK [KIND...]

A peer gets termrisk's settings where it has them, and the same columns. Its time leaves out reading
and scaling the table, and any calibration; termrisk's includes encoding and calibration.
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import torchtuples
import xgboost
from numpy.typing import NDArray
from pycox.models import MTLR, CoxPH
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv
from torch import nn

Array = NDArray[Any]
HORIZON = 4
CORES = os.cpu_count() or 1


@dataclass
class Table:
    """One side of the split, in the forms that the peers take."""

    rows: pd.DataFrame
    columns: Array  # standardised
    with_index: Array  # and term_index as a number
    with_baselines: Array  # and a column for each baseline
    baseline: Array
    departed: Array


Scorer = Callable[[Table], Array]


def load(work: Path) -> tuple[Table, Table]:
    train, test = (pd.read_csv(work / name) for name in ("train.csv", "test.csv"))
    names = [*train.columns[5:], "index"]
    means, spreads = train[names].mean(), train[names].std(ddof=0)
    spreads[[name for name in names if name.startswith("b")]] = 0.5
    departures = train.groupby("index")["departed"].sum()
    own = departures.index[departures >= 5].to_numpy()

    def table(rows: pd.DataFrame) -> Table:
        z = ((rows[names] - means) / spreads).to_numpy()
        baseline = np.maximum(np.searchsorted(own, rows["index"], side="right") - 1, 0)
        both = np.hstack([z[:, :-1], np.eye(len(own))[baseline]])
        return Table(rows, z[:, :-1], z, both, baseline, rows["departed"].to_numpy())

    return table(train), table(test)


def auc(test: Table, scores: Array) -> float:
    """Within each calendar term, averaged with departures as weights."""
    terms = [(test.rows["term"] == term).to_numpy() for term in test.rows["term"].unique()]
    terms = [rows for rows in terms if 0 < test.departed[rows].mean() < 1]
    each = [roc_auc_score(test.departed[rows], scores[rows]) for rows in terms]
    return float(np.average(each, weights=[test.departed[rows].sum() for rows in terms]))


def landmarks(train: Table) -> tuple[Array, Array]:
    """Terms followed from each row, at most HORIZON, and whether the last was a departure."""
    student, stayed = train.rows["student"].to_numpy(), (train.rows["outcome"] == "stayed").to_numpy()
    goes_on = stayed & np.append(student[1:] == student[:-1], False)
    ends = np.flatnonzero(~goes_on)
    end = ends[np.searchsorted(ends, np.arange(len(student)))]
    terms = end - np.arange(len(student)) + 1
    return np.minimum(terms, HORIZON), (train.departed[end] == 1) & (terms <= HORIZON)


def held_out(train: Table, one_in: int) -> Array:
    return np.asarray(train.rows["student"] % one_in == 0)


def classifier(model: Any, form: str) -> Callable[[Table], Scorer]:
    def fit(train: Table) -> Scorer:
        model.fit(getattr(train, form), train.departed)
        if hasattr(model, "predict_proba"):
            return lambda t: model.predict_proba(getattr(t, form))[:, 1]
        predict = getattr(model, "decision_function", model.predict)
        return lambda t: predict(getattr(t, form))

    return fit


def ridge(train: Table) -> Scorer:
    grid = {"C": 1 / (len(train.departed) * np.geomspace(1, 1e-5, 16))}
    search = GridSearchCV(LogisticRegression(solver="newton-cholesky"), grid, scoring="neg_log_loss", cv=GroupKFold(5))
    search.fit(train.with_baselines, train.departed, groups=train.rows["student"])
    return lambda t: search.decision_function(t.with_baselines)


def poisson_by_term(train: Table) -> Scorer:
    """A term_index with under 10 departures a column takes the fit on all of them."""

    def fit(rows: Any) -> Any:
        return PoissonRegressor(alpha=1e-9, solver="newton-cholesky").fit(train.with_baselines[rows], train.departed[rows])

    shared = fit(slice(None))
    terms = [train.baseline == b for b in range(train.baseline.max() + 1)]
    fits = [fit(rows) if train.departed[rows].sum() >= 10 * train.columns.shape[1] else shared for rows in terms]
    return lambda t: np.stack([f.predict(t.with_baselines) for f in fits])[t.baseline, np.arange(len(t.baseline))]


def boosted(train: Table) -> Scorer:
    settings = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "max_depth": 4,
        "eta": 0.08,
        "colsample_bytree": 0.6,
        "min_child_weight": 10,
        "lambda": 10,
    }
    x, y, out = train.with_index, train.departed, held_out(train, 5)
    everyone = xgboost.QuantileDMatrix(x, y)
    inside = xgboost.QuantileDMatrix(x[~out], y[~out], ref=everyone)
    outside = xgboost.QuantileDMatrix(x[out], y[out], ref=inside)
    trial = xgboost.train(settings, inside, 1000, evals=[(outside, "out")], early_stopping_rounds=30, verbose_eval=False)
    model = xgboost.train(settings, everyone, trial.best_iteration + 1)
    return lambda t: model.inplace_predict(t.with_index)


def rsf(train: Table) -> Scorer:
    terms, departs = landmarks(train)
    model = RandomSurvivalForest(100, max_depth=10, min_samples_leaf=50, n_jobs=CORES, random_state=0)
    model.fit(train.with_index, Surv.from_arrays(departs, terms))
    return lambda t: 1 - model.predict_survival_function(t.with_index, return_array=True)[:, 0]


def deep(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Linear(16, outputs))


def train_network(model: Any, train: Table, x: Array, target: Any) -> None:
    """Adam in batches of 256, until an eighth of the students have stopped gaining."""
    data, out = torchtuples.tuplefy(x.astype("float32"), target), held_out(train, 8)
    stop = torchtuples.callbacks.EarlyStopping(patience=4, checkpoint_model=False, load_best=False)
    model.optimizer.set_lr(0.003)
    model.fit(*data.iloc[~out], 256, 60, [stop], verbose=False, val_data=data.iloc[out])


def with_baselines(train: Table, log_ratio: Scorer) -> Scorer:
    """Adds Breslow's baseline for each term_index."""
    rates = np.bincount(train.baseline, train.departed) / np.bincount(train.baseline, np.exp(log_ratio(train)))
    return lambda t: log_ratio(t) + np.log(rates[t.baseline])


def within_index(log_ratio: torch.Tensor, index: torch.Tensor, event: torch.Tensor) -> torch.Tensor:
    """Cox's loss for rows that are at risk only at their own term_index, which pycox's cannot express."""
    log_ratio, index = log_ratio.view(-1), index.long()
    risk = torch.zeros(int(index.max()) + 1).index_add(0, index, log_ratio.exp())
    return -((log_ratio - risk[index].log()) * event).sum() / event.sum().clamp(min=1)


def deepsurv(train: Table) -> Scorer:
    model = CoxPH(deep(train.columns.shape[1], 1), torchtuples.optim.Adam, loss=within_index)
    train_network(model, train, train.columns, (train.baseline.astype("float32"), train.departed.astype("float32")))
    return with_baselines(train, lambda t: model.predict(t.columns.astype("float32"))[:, 0])


def mtlr(network: Callable[[int, int], nn.Module]) -> Callable[[Table], Scorer]:
    def fit(train: Table) -> Scorer:
        terms, departs = landmarks(train)
        model = MTLR(network(train.with_baselines.shape[1], HORIZON), torchtuples.optim.Adam)
        train_network(model, train, train.with_baselines, (terms - 1, departs.astype("float32")))
        return lambda t: model.predict_pmf(t.with_baselines.astype("float32"))[:, 0]

    return fit


def cnn(train: Table) -> Scorer:
    width = train.with_baselines.shape[1]
    front = [nn.Unflatten(1, (1, width)), nn.Conv1d(1, 4, 3), nn.ReLU(), nn.Flatten()]
    network = nn.Sequential(*front, nn.Linear(4 * (width - 2), 16), nn.ReLU(), nn.Linear(16, 1))
    model = torchtuples.Model(network, nn.BCEWithLogitsLoss(), torchtuples.optim.Adam)
    train_network(model, train, train.with_baselines, train.departed.astype("float32")[:, None])
    return lambda t: model.predict(t.with_baselines.astype("float32"))[:, 0]


class Structural(nn.Module):
    """For each domain, 11 sigmoid units into one. They meet only in the last layer."""

    def __init__(self, domains: list[str]) -> None:
        super().__init__()
        self.columns = [[j for j, own in enumerate(domains) if own == domain] for domain in sorted(set(domains))]
        self.blocks = nn.ModuleList(nn.Sequential(hidden_layer(len(own)), nn.Sigmoid()) for own in self.columns)
        self.last = nn.Linear(len(self.columns), 1)

    def forward(self, x: torch.Tensor) -> Any:
        return self.last(torch.hstack([block(x[:, own]) for block, own in zip(self.blocks, self.columns, strict=True)]))


def hidden_layer(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 11), nn.Sigmoid(), nn.Linear(11, 1))


def piecewise(new_network: Callable[[list[str]], nn.Module]) -> Callable[[Table], Scorer]:
    """One run of the paper's recipe, full batch, where termrisk makes thirty."""

    def fit(train: Table) -> Scorer:
        networks = []
        for baseline in range(train.baseline.max() + 1):
            rows = train.baseline == baseline
            x, y = torch.tensor(train.columns[rows], dtype=torch.float32), torch.tensor(1.4 * train.departed[rows])
            network = new_network([name.split("_")[1] for name in train.rows.columns[5:]])
            adam, level = torch.optim.Adam(network.parameters(), 0.01), y.mean().log()
            for _ in range(300):
                adam.zero_grad()
                nn.functional.poisson_nll_loss(level + network(x)[:, 0], y).backward()  # type: ignore[no-untyped-call]
                adam.step()
            networks.append((level, network))

        def score(t: Table) -> Array:
            x = torch.tensor(t.columns, dtype=torch.float32)
            return np.choose(t.baseline, [(level + network(x)[:, 0]).detach().numpy() for level, network in networks])

        return score

    return fit


def linear_svm() -> Any:
    return LinearSVC(C=0.05, class_weight="balanced", dual=False)


PEERS: dict[str, tuple[str, Callable[[Table], Scorer]]] = {
    "logistic": ("scikit-learn", classifier(LogisticRegression(C=1e6, solver="newton-cholesky"), "with_baselines")),
    "ridge": ("scikit-learn", ridge),
    "pem": ("scikit-learn", poisson_by_term),
    "mtlr": ("pycox", mtlr(nn.Linear)),
    "naive-bayes": ("scikit-learn", classifier(GaussianNB(var_smoothing=0.001), "with_index")),
    "svm-linear": ("scikit-learn", classifier(linear_svm(), "with_baselines")),
    "tree": ("scikit-learn", classifier(DecisionTreeClassifier(max_depth=9, min_samples_leaf=50), "with_index")),
    "boosted": ("XGBoost", boosted),
    "forest": (
        "scikit-learn",
        classifier(RandomForestClassifier(100, max_depth=9, min_samples_leaf=50, n_jobs=CORES), "with_index"),
    ),
    "rsf": ("scikit-survival", rsf),
    "knn": ("scikit-learn", classifier(KNeighborsClassifier(200, n_jobs=CORES), "with_baselines")),
    "svm": ("scikit-learn", classifier(make_pipeline(Nystroem(n_components=128), linear_svm()), "with_index")),
    "mlp": (
        "scikit-learn",
        classifier(MLPClassifier((32, 16), batch_size=256, learning_rate_init=0.003, n_iter_no_change=4), "with_baselines"),
    ),
    "cnn": ("PyTorch", cnn),
    "deepsurv": ("pycox", deepsurv),
    "n-mtlr": ("pycox", mtlr(deep)),
    "pem-nn": ("PyTorch", piecewise(lambda domains: hidden_layer(len(domains)))),
    "pem-snn": ("PyTorch", piecewise(Structural)),
}


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    work = Path(sys.argv[1])
    train, test = load(work)
    print("kind,peer,peer_auc,our_auc,peer_fit_seconds")
    for kind in sys.argv[2:] or PEERS:
        peer, fit = PEERS[kind]
        times: list[float] = []
        while not times or (len(times) < 3 and times[0] < 2):
            np.random.seed(0)
            torch.manual_seed(0)
            start = time.perf_counter()
            score = fit(train)
            times.append(time.perf_counter() - start)
        ours = auc(test, pd.read_csv(work / f"{kind}.csv")["hazard"].to_numpy())
        print(f"{kind},{peer},{auc(test, score(test)):.4f},{ours:.4f},{np.median(times):.3f}", flush=True)


if __name__ == "__main__":
    main()
