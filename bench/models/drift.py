"""Writes data folders of invented colleges whose rates of leaving, and their causes, change over the years.

    python bench/models/drift.py OUT SEED

Each has 30 semesters, T00 to T29. Fit through T20, and test on the rest.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

TERMS, DEGREE, YEARLY_INTAKE = 30, 8, 400


@dataclass
class College:
    """The sizes of the parts of the log odds."""

    signal: float  # of the five slopes
    curve: float  # of what no line can show
    rates: float  # the yearly step of the level, and of each baseline
    effects: float  # the yearly step of each slope, as a share of the signal


COLLEGES = {
    "steady": College(signal=0.3, curve=0, rates=0, effects=0),
    "rates": College(signal=0.1, curve=0, rates=0.15, effects=0),
    "effects": College(signal=0.2, curve=0, rates=0.1, effects=0.35),
    "curved": College(signal=0.2, curve=0.6, rates=0.15, effects=0.2),
}


def write(college: College, folder: Path, random: np.random.Generator) -> None:
    def walk(step: float, width: int) -> np.ndarray:
        return np.cumsum(random.normal(0, step / np.sqrt(2), (TERMS, width)), axis=0)

    level = -2.6 + walk(college.rates, 1) + random.normal(0, college.rates, (TERMS, 1))
    baselines = level + college.signal * np.linspace(1, -1, DEGREE) + walk(college.rates / 3, DEGREE)
    slopes = college.signal * (np.array([-1.2, -0.6, -0.6, 0.4, 0]) + walk(college.effects, 5))
    enrolment, grades = [], []
    for entry in range(TERMS):
        count = YEARLY_INTAKE * (1 if entry % 2 else 4) // 5
        ids = np.array([f"S{entry}-{n}" for n in range(count)])
        ability, marks, distance, noise = random.normal(size=(4, count))
        gpa, credits = np.zeros((2, count))
        here = np.ones(count, bool)
        for index, term in enumerate(range(entry, min(entry + DEGREE + 1, TERMS))):
            record = {"student_id": ids, "term": f"T{term:02}"}
            if index == DEGREE:
                enrolment.append(pd.DataFrame(record | {"status": "graduated"})[here])
                break
            # Marks and grades creep up, so that they tell the year as well as the student.
            attributes = {"marks": marks + 0.05 * entry, "distance": distance, "noise": noise}
            enrolment.append(pd.DataFrame(record | {"status": "enrolled", "term_index": index + 1} | attributes)[here])
            log_odds = baselines[term, index] + slopes[term] @ np.array([gpa, credits, marks, distance, noise])
            log_odds += college.curve * ((np.abs(distance) > 1.2) + (gpa < -0.5) * (marks < 0))
            gpa, credits = 0.7 * ability + 0.7 * random.normal(size=count), random.normal(size=count)
            points = np.clip(2.5 + 0.01 * term + 0.5 * gpa, 0, 4)
            load = np.clip(np.round(14 + 2 * credits), 1, None)
            grades.append(pd.DataFrame(record | {"course": "all", "grade": points, "credits": load})[here])
            here &= random.random(count) > 1 / (1 + np.exp(-log_odds))

    folder.mkdir(parents=True)
    pd.concat(enrolment).astype({"term_index": "Int64"}).to_csv(folder / "enrolment.csv", index=False, float_format="%.2f")
    pd.concat(grades).to_csv(folder / "grades.csv", index=False, float_format="%.2f")
    terms = [f"- {{id: T{t:02}, starts: {2000 + (t + 1) // 2}-{'01-15' if t % 2 else '08-25'}}}" for t in range(TERMS)]
    declared = [f"  {name}: {{type: number, domain: academic}}" for name in attributes]
    lines = ["grades: {numeric: {min: 0, max: 4, pass: 1}}", "covariates: [gpa, gpa_change, credits]"]
    (folder / "termrisk.yaml").write_text("\n".join([*lines, "attributes:", *declared, "terms:", *terms, ""]))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    seed = int(sys.argv[2])
    for number, (name, college) in enumerate(COLLEGES.items()):
        write(college, Path(sys.argv[1]) / f"{name}-{seed}", np.random.default_rng([seed, number]))


if __name__ == "__main__":
    main()
