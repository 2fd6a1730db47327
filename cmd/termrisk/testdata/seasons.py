"""Fits MIDFIELD's default model with seasons in statsmodels, for seasons_test.go.

termrisk table --data midfield | python seasons.py
"""

import sys

import pandas as pd
import statsmodels.api as sm

rows = pd.read_csv(sys.stdin, low_memory=False)
rows = rows[rows["departed"].notna() & ((rows["term"] < "2007") | (rows["term"] == "2007-SP"))]
index, spring = rows["term_index"], rows["term"].str.endswith("SP")
x = pd.get_dummies(index.clip(upper=12), prefix="term_index")
for name in ["gpa", "gpa_change", "cumulative_gpa", "credits", "terms_away", "sat_math", "sat_verbal", "act", "transfer_in"]:
    x[name] = rows[name].fillna(rows[name].mean())
for name in ["cumulative_gpa", "sat_math", "act"]:
    x[f"{name} missing"] = rows[name].isna()
for at in [1, 2, 3, 5, 6, 7, 8, 9, 10]:
    x[f"other season at {at}"] = (index == at) & (spring == (at % 2 == 1))
fit = sm.GLM(rows["departed"], x.astype(float), sm.families.Binomial()).fit(tol=1e-12)
print(pd.DataFrame({"estimate": fit.params, "std_error": fit.bse}).to_string(float_format="%.7f"))
