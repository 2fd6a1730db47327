"""Sets auto beside logistic, and beside XGBoost on auto's own columns, from the tables that ours.go wrote.

    pip install pandas scikit-learn xgboost-cpu
    python bench/models/auto.py WORK...

XGBoost grows 300 trees at a rate of 0.05. It gets the better of depths 3 and 5 on the test rows, which flatters it.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost
from sklearn.metrics import roc_auc_score


def auc(test: pd.DataFrame, scores: np.ndarray) -> float:
    """Within each calendar term, averaged with departures as weights."""
    terms = [rows for _, rows in test.assign(score=scores).groupby("term") if rows["departed"].nunique() == 2]
    each = [roc_auc_score(rows["departed"], rows["score"]) for rows in terms]
    return float(np.average(each, weights=[rows["departed"].sum() for rows in terms]))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("work,logistic,auto,xgboost")
    for work in map(Path, sys.argv[1:]):
        train, test = (pd.read_csv(work / f"auto-{side}.csv") for side in ("train", "test"))
        columns = [*train.columns[5:], "index"]
        table = xgboost.QuantileDMatrix(train[columns], train["departed"])
        settings = {"objective": "binary:logistic", "eta": 0.05}
        peers = [xgboost.train(settings | {"max_depth": depth}, table, 300) for depth in (3, 5)]
        peer = max(auc(test, model.inplace_predict(test[columns])) for model in peers)
        logistic, auto = (auc(test, pd.read_csv(work / f"{kind}.csv")["hazard"].to_numpy()) for kind in ("logistic", "auto"))
        print(f"{work.name},{logistic:.4f},{auto:.4f},{peer:.4f}", flush=True)


if __name__ == "__main__":
    main()
