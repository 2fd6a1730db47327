"""Writes rows.csv, a small invented sample, and peer.json, its metrics by other libraries.

Run here, with lifelines and scikit-survival installed: python peer.py && Rscript peer.R
"""

import csv
import json
import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from lifelines import KaplanMeierFitter
from lifelines.utils import concordance_index
from scipy.stats import binomtest
from sklearn import metrics
from sksurv.metrics import brier_score, integrated_brier_score
from sksurv.util import Surv
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

TERMS, HORIZON, PERCENT = 7, 5, 15


class Row(NamedTuple):
    student: str
    term: int
    term_index: int
    group: str
    outcome: str
    hazard: float

    @property
    def departed(self) -> bool:
        return self.outcome in ("left", "transferred")


def invent() -> list[list[Row]]:
    """Staggered entry, every kind of exit, and hazards with many ties."""
    draw = random.Random(1)
    careers = []
    for number in range(300):
        entry, level, group = draw.randrange(TERMS), draw.random(), draw.choice("ab")
        career: list[Row] = []
        for term in range(entry, TERMS):
            hazard = round(0.02 + 0.25 * level**2 + 0.1 * draw.random(), 2)
            finishes = 0.3 if len(career) >= 2 else 0
            outcome = draw.choices(
                ["left", "transferred", "graduated", "deceased", "stayed"],
                [0.8 * hazard, 0.3 * hazard, finishes, 0.01, 1 - hazard],
            )[0]
            career.append(
                Row(f"s{number:03}", term, len(career) + 1, group, outcome, hazard)
            )
            if outcome != "stayed":
                break
        careers.append(career)
    return careers


def design_effect(rows: list[Row], event: Callable[[Row], bool]) -> float:
    """The variance of a share with students as clusters, over that with independent rows."""
    mean = OLS([float(event(row)) for row in rows], np.ones(len(rows)))
    students = np.unique([row.student for row in rows], return_inverse=True)[1]
    clustered = mean.fit(cov_type="cluster", cov_kwds={"groups": students, "use_correction": False})
    return max(float((clustered.bse[0] / mean.fit(cov_type="HC0").bse[0]) ** 2), 1)


def gap_interval(rows: list[Row], event: Callable[[Row], bool]) -> tuple[float, float]:
    """Group a less group b, as one of four gaps that share a chance of 0.025."""
    sides = []
    for group in "ab":
        own = [row for row in rows if row.group == group]
        effect = design_effect(rows, event)
        if group == "a":
            effect = max(effect, design_effect(own, event))
        count = sum(map(event, own))
        low, high = proportion_confint(count / effect, len(own) / effect, 0.025 / 4, "beta")
        sides.append((count / len(own), low, high))
    (a, a_low, a_high), (b, b_low, b_high) = sides
    return a - b - np.hypot(a - a_low, b_high - b), a - b + np.hypot(a_high - a, b - b_low)


def term_metrics(careers: list[list[Row]]) -> dict[str, float]:
    rows = [row for career in careers for row in career]
    flagged: set[Row] = set()
    aucs, weights = [], []
    for term in range(TERMS):
        roster = [row for row in rows if row.term == term]
        roster.sort(key=lambda row: (-row.hazard, row.student))
        flagged.update(roster[: -(-PERCENT * len(roster) // 100)])
        left = [row.departed for row in roster]
        aucs.append(metrics.roc_auc_score(left, [row.hazard for row in roster]))
        weights.append(sum(left))
    left, flags = [row.departed for row in rows], [row in flagged for row in rows]
    notice = [
        max((c[-1].term - row.term for row in c if row in flagged), default=-1)
        for c in careers
        if c[-1].departed
    ]
    missed = [
        [row not in flagged for row in rows if row.departed and row.group == group]
        for group in "ab"
    ]
    rate = binomtest(sum(missed[0]), len(missed[0])).proportion_ci(method="wilson")
    gap = gap_interval([row for row in rows if row.departed], lambda row: row not in flagged)
    flag_gap = gap_interval(rows, lambda row: row in flagged)
    return {
        "auc": float(np.average(aucs, weights=weights)),
        "brier": metrics.brier_score_loss(left, [row.hazard for row in rows]),
        "accuracy": metrics.accuracy_score(left, flags),
        "precision": metrics.precision_score(left, flags),
        "sensitivity": metrics.recall_score(left, flags),
        "specificity": metrics.recall_score(left, flags, pos_label=False),
        "f1": metrics.f1_score(left, flags),
        "catch_rate": float(np.mean([terms >= 0 for terms in notice])),
        "caught_a_term_ahead": float(np.mean([terms >= 1 for terms in notice])),
        "lead_time": float(np.mean([terms for terms in notice if terms >= 0])),
        "missed_low": rate.low,
        "missed_high": rate.high,
        "gap_low": gap[0],
        "gap_high": gap[1],
        "flag_gap_low": flag_gap[0],
        "flag_gap_high": flag_gap[1],
    }


def curve_metrics(careers: list[list[Row]]) -> dict[str, float]:
    """Each curve holds the first hazard. Who is seen through term k is censored at k + 0.5."""
    events = [c[-1].departed and len(c) <= HORIZON for c in careers]
    times = [
        len(c) if event else min(TERMS - c[0].term, HORIZON) + 0.5
        for c, event in zip(careers, events, strict=True)
    ]
    terms = np.arange(1, HORIZON + 1)
    curves = np.array([(1 - c[0].hazard) ** terms for c in careers])
    outcomes = Surv.from_arrays(events, times)
    observed = KaplanMeierFitter().fit(times, events).predict(terms)
    mean = curves.mean(axis=0)
    return {
        "c_index": concordance_index(times, curves[:, -1], events),
        "last_brier": brier_score(outcomes, outcomes, curves, terms)[1][-1],
        "integrated_brier": integrated_brier_score(outcomes, outcomes, curves, terms),
        "kaplan_meier_mae": metrics.mean_absolute_error(observed, mean),
        "kaplan_meier_rmse": metrics.root_mean_squared_error(observed, mean),
    }


def main() -> None:
    careers = invent()
    with open("rows.csv", "w", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(Row._fields)
        writer.writerows(row for career in careers for row in career)
    with open("peer.json", "w") as out:
        print(
            json.dumps(term_metrics(careers) | curve_metrics(careers), indent=1),
            file=out,
        )


if __name__ == "__main__":
    main()
