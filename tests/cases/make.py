"""Run after make.R, from this folder. Adds the rows R has no function for, and checks the rest."""

import csv
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
import yaml
from scipy import stats
from sklearn import metrics as M

warnings.simplefilter("ignore")
KEY = ["dataset", "model", "versus", "slice", "threshold", "class", "metric"]
CELLS = ["value", "lower", "upper", "p_value"]
NAN = float("nan")


def sk(name, *args, **kwargs):
    return {"value": getattr(M, name)(*args, **kwargs), "source": f"sklearn.metrics.{name}"}


def exact(y, called):
    test = stats.binomtest(int((y == called).sum()), len(y))
    return dict(zip(CELLS, (test.statistic, *test.proportion_ci()), strict=False))


def call_metrics(y, called, w=None):
    kw = {"sample_weight": w}
    tn, fp, fn, tp = M.confusion_matrix(y, called, labels=[False, True], **kw).ravel().astype(float)
    n = tn + fp + fn + tp
    derived = {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "fpr": fp / (fp + tn),
        "fnr": fn / (fn + tp),
        "prevalence": (tp + fn) / n,
        "detection_rate": tp / n,
        "detection_prevalence": (tp + fp) / n,
        "no_information_rate": max(tp + fn, tn + fp) / n,
    }
    out = {k: {"value": v, "source": "sklearn.metrics.confusion_matrix"} for k, v in derived.items()}
    for metric, name in {
        "accuracy": "accuracy_score",
        "error_rate": "zero_one_loss",
        "kappa": "cohen_kappa_score",
        "balanced_accuracy": "balanced_accuracy_score",
        "mcc": "matthews_corrcoef",
    }.items():
        out[metric] = sk(name, y, called, **kw)
    if 0 in (tp + fp, tp + fn, tn + fp, tn + fn):
        out["mcc"]["value"] = NAN  # 0/0, which scikit-learn reports as 0
    for metric, name, label in [
        ("sensitivity", "recall_score", True),
        ("specificity", "recall_score", False),
        ("precision", "precision_score", True),
        ("npv", "precision_score", False),
        ("f1", "f1_score", True),
    ]:
        out[metric] = sk(name, y, called, pos_label=label, zero_division=NAN, **kw)
    if y.any() and not y.all():
        out["youden_j"] = sk("balanced_accuracy_score", y, called, adjusted=True, **kw)
        ratios = sk("class_likelihood_ratios", y, called, **kw)
        out["lr_positive"], out["lr_negative"] = ({**ratios, "value": v} for v in ratios["value"])
    if w is None:
        out["accuracy_exact"] = exact(y, called)
        out["accuracy_vs_nir"] = {"p_value": stats.binom.sf(tp + tn - 1, n, derived["no_information_rate"])}
        out["mcnemar"] = {"p_value": stats.chi2.sf(max(abs(fp - fn) - 1, 0) ** 2 / (fp + fn), 1)}
    return out


def delong(y, s, versus=None):
    def wins(s):
        return (np.sign(s[y, None] - s[~y]) + 1) / 2

    k = wins(s) if versus is None else wins(s) - wins(versus)
    return k.mean(), np.sqrt(stats.sem(k.mean(0)) ** 2 + stats.sem(k.mean(1)) ** 2)


def score_metrics(y, s, w=None):
    out = {
        "roc_auc": sk("roc_auc_score", y, s, sample_weight=w),
        "average_precision": sk("average_precision_score", y, s, sample_weight=w),
    }
    if s.min() >= 0 and s.max() <= 1:
        out["brier"] = sk("brier_score_loss", y, s, sample_weight=w)
    if w is None:
        auc, se = delong(y, s)
        out["roc_auc_delong"] = dict(
            zip(CELLS, (auc, *np.clip(stats.norm.interval(0.95, auc, se), 0, 1)), strict=False)
        )
        if s.min() > 0 and s.max() < 1:
            z, logistic = np.log(s / (1 - s)), sm.families.Binomial()
            out["log_loss"] = sk("log_loss", y, s)
            out["calibration_slope"] = {
                "value": sm.GLM(y, sm.add_constant(z), logistic).fit(tol=1e-13).params[1]
            }
            out["calibration_intercept"] = {
                "value": sm.GLM(y, z * 0 + 1, logistic, offset=z).fit(tol=1e-13).params[0]
            }
    return out


def choose_cut(rule, y, s):
    fpr, tpr, scores = M.roc_curve(y, s, drop_intermediate=False)
    if "maximize" in rule:
        i = np.argmax(tpr - fpr)
    elif "min_sensitivity" in rule:
        i = np.flatnonzero(tpr >= float(rule["min_sensitivity"]) - 1e-12)[0]
    else:
        i = np.argmax(np.where(1 - fpr >= float(rule["min_specificity"]) - 1e-12, tpr, -1))
    return (scores[i] + scores[i + 1]) / 2


def number(column):
    return np.array([float(x.replace(",", ".")) for x in column])


def binary(spec, data, d):
    """Yields (model, versus, slice, threshold, class), metrics."""

    def positive(d, column=spec["label"]):
        return (d[column] == spec["positive_class"]).to_numpy()

    y, w = positive(d), number(d[spec["weight"]]) if "weight" in spec else None
    groups = {f"{c}={v}": (d[c] == v).to_numpy() for c in spec.get("slices", []) for v in set(d[c])}
    first, scores, calls = next(iter(spec["models"])), {}, {}
    for name, m in spec["models"].items():
        if "prediction" in m:
            calls[name] = {"": positive(d, m["prediction"])}
        else:
            sign = -1 if m.get("direction") == "lower" else 1
            s, calls[name] = scores.setdefault(name, sign * number(d[m["score"]])), {}
            yield (name, "", "", "", ""), score_metrics(y, s, w)
            for g, keep in groups.items():
                yield (name, "", g, "", ""), {"roc_auc": sk("roc_auc_score", y[keep], s[keep])}
            for rule in spec["thresholds"]:
                if isinstance(rule, dict):
                    on = data[rule["chosen_on"]]
                    cut = choose_cut(rule, positive(on), sign * number(on[m["score"]]))
                    calls[name][rule["name"]] = s > cut
                    yield (name, "", "", rule["name"], ""), {"cutoff": {"value": sign * cut}}
                else:
                    calls[name][rule] = s > sign * float(rule)
            if name != first:
                gap, se = delong(y, s, scores[first])
                yield (
                    (name, first, "", "", ""),
                    {"roc_auc_delong": {"value": gap, "p_value": 2 * stats.norm.sf(abs(gap) / se)}},
                )
        for t, called in calls[name].items():
            yield (name, "", "", t, ""), call_metrics(y, called, w)
            for g, keep in groups.items():
                yield (name, "", g, t, ""), call_metrics(y[keep], called[keep])
        for t, base in calls[first].items() if name != first else ():
            called = calls[name].get(t, calls[name].get(""))
            yield (name, first, "", t, ""), {"accuracy": {"value": np.mean(called == y) - np.mean(base == y)}}


def multiclass(spec, d):
    y = d[spec["label"]].to_numpy(str)
    classes, first, accuracy = np.unique(y), next(iter(spec["models"])), {}
    for name, m in spec["models"].items():
        p = np.column_stack([number(d[m["scores"][k]]) for k in classes]) if "scores" in m else None
        called = d[m["prediction"]].to_numpy(str) if p is None else classes[p.argmax(1)]
        out = {
            "accuracy": sk("accuracy_score", y, called),
            "accuracy_exact": exact(y, called),
            "kappa": sk("cohen_kappa_score", y, called),
            "mcc": sk("matthews_corrcoef", y, called),
            "balanced_accuracy": sk("balanced_accuracy_score", y, called),
            "no_information_rate": {"value": max(np.mean(y == k) for k in classes)},
            "f1_macro": sk("f1_score", y, called, average="macro"),
            "f1_weighted": sk("f1_score", y, called, average="weighted"),
        }
        if p is not None:
            out.update(
                roc_auc_hand_till=sk("roc_auc_score", y, p, multi_class="ovo"),
                roc_auc_macro=sk("roc_auc_score", y, p, multi_class="ovr"),
                log_loss=sk("log_loss", y, p),
            )
        yield (name, "", "", "", ""), out
        for i, k in enumerate(classes):
            yield (name, "", "", "", k), call_metrics(y == k, called == k)
            if p is not None:
                yield (name, "", "", "", k), {"roc_auc": sk("roc_auc_score", y == k, p[:, i])}
        accuracy[name] = out["accuracy"]["value"]
        yield (name, first, "", "", ""), {"accuracy": {"value": accuracy[name] - accuracy[first]}}


def compute(folder, spec):
    sets = {k: v if isinstance(v, dict) else {"path": v} for k, v in spec["datasets"].items()}
    data = {
        k: pd.read_csv(
            folder / v["path"], sep=";" if ";" in (folder / v["path"]).read_text() else ",", dtype=str
        )
        for k, v in sets.items()
        if "path" in v
    }
    for name, entry in sets.items():
        if "counts" in entry:
            n = [int(entry["counts"][k]) for k in ("tp", "fp", "fn", "tn")]
            y, called = np.repeat([True, False, True, False], n), np.repeat([True, True, False, False], n)
            found = [(("model", "", "", "", ""), call_metrics(y, called))]
        else:
            found = (
                binary(spec, data, data[name]) if "positive_class" in spec else multiclass(spec, data[name])
            )
        for where, metrics in found:
            yield from (((name, *where, metric), cells) for metric, cells in metrics.items())


failed = False
for path in sorted(Path().glob("*/expected.csv")):
    spec = yaml.load((path.parent / "spec.yaml").read_text(), yaml.BaseLoader)  # every scalar stays text
    found = dict(compute(path.parent, spec))
    rows = [r for r in csv.DictReader(path.read_text().splitlines()) if not r["source"].startswith("sklearn")]
    keys = [tuple(r[k] for k in KEY) for r in rows]
    for key, row in zip(keys, rows, strict=False):
        for cell in (c for c in CELLS if row[c]):
            a, b = NAN if row[cell] == "null" else float(row[cell]), found[key][cell]
            if not np.isclose(a, b, rtol=1e-9, atol=0 if cell == "p_value" else 1e-12, equal_nan=True):
                failed = True
                print("disagree:", path.parent, key, cell, a, b)
    for key, cells in found.items():
        overall = not any(key[2:6])
        if key not in keys and ("weight" in spec or (overall and key[-1] in ("average_precision", "mcc"))):
            value = f"{cells['value']:.15g}" if np.isfinite(cells["value"]) else "null"
            rows.append({**dict(zip(KEY, key, strict=False)), "value": value, "source": cells["source"]})
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*KEY, *CELLS, "source"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    print(f"{path.parent}: {len(keys)} rows checked, {len(rows) - len(keys)} added")
sys.exit(failed)
