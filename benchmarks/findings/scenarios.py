"""The rows of the findings study: a world, and for each question asked of it, whether the truth is yes."""

import numpy as np
from scipy import stats

from benchmarks.findings.study import Scenario
from benchmarks.findings.worlds import (
    Group,
    after,
    answering,
    calibrated_slices,
    classes_found,
    cross_validated,
    forecasts,
    many_classes,
    monthly,
    rivals,
    single,
    sliced,
)

EVEN = {"weak_slice": False, "uneven_errors": False}
STEADY = {"got_worse": False, "scores_shifted": False, "check": False}
ALARM = [{"metric": "roc_auc", "since": "baseline", "min": -0.02, "judge": "alarm"}]
FOUR_FIFTHS = [{"metric": "selection_rate", "ratio": "g", "min": 0.8}]
SKILLS = ("beats_chance", "separates_classes", "pays_costs")
# At a prevalence of 20%, flagging all and flagging none then cost the same.
COSTS = {"false_positive": 1, "false_negative": 4}
CUT = [{"name": "screen", "min_sensitivity": 0.8, "chosen_on": "earlier"}]
MONTH = Group(900, auc=0.87)


def with_false_alarms(negatives, rate):
    return Group(round(negatives / 0.9), shift=1.2 + stats.norm.ppf(rate))


SCENARIOS = [
    Scenario("2 equal slices of 200 rows, 30% positive", sliced(*[Group(200, 0.3)] * 2), EVEN),
    Scenario("20 equal slices of 100 rows, 3% positive", sliced(*[Group(100, 0.03, 0.9)] * 20), EVEN),
    Scenario(
        "50 equal slices of 100 rows",
        sliced(*[Group(100, 0.2)] * 50, checks=FOUR_FIFTHS),
        EVEN | {"check": False},
    ),
    Scenario("300 equal slices of 60 rows", sliced(*[Group(60, 0.3)] * 300), EVEN),
    Scenario(
        "30 slices of 12 to 3,000 rows, AUC 0.97, skewed",
        sliced(*(Group(int(n), 0.2, 0.97) for n in np.geomspace(12, 3000, 30)), shape="skewed"),
        EVEN,
    ),
    Scenario("10 equal slices of 300 rows, tied scores", sliced(*[Group(300, 0.2)] * 10, shape="tied"), EVEN),
    Scenario("10 equal slices of 300 rows, weights", sliced(*[Group(300, 0.2)] * 10, design="weights"), EVEN),
    Scenario("10 equal slices of 30 clusters", sliced(*[Group(300, 0.2)] * 10, design="within"), EVEN),
    Scenario(
        "10 equal slices that 300 clusters span", sliced(*[Group(300, 0.2)] * 10, design="across"), EVEN
    ),
    Scenario(
        "20 slices, 2% to 60% positive", sliced(*(Group(400, p) for p in np.geomspace(0.02, 0.6, 20))), EVEN
    ),
    Scenario(
        "5 slices, each calibrated for its own 2% to 60%",
        calibrated_slices(*np.geomspace(0.02, 0.6, 5), rows=2000),
        {"weak_slice": False},
    ),
    Scenario("4 classes in 8 slices with different mixes", many_classes(8, 200), EVEN),
    Scenario(
        "AUC 0.5 against 0.8, 60 positives in each of 5 slices",
        sliced(Group(600, auc=0.5), *[Group(600)] * 4),
        {"weak_slice": True},
    ),
    Scenario(
        "AUC 0.5 against 0.8, weights",
        sliced(Group(600, auc=0.5), *[Group(600)] * 4, design="weights"),
        {"weak_slice": True},
    ),
    Scenario(
        "AUC 0.5 against 0.8, clusters",
        sliced(Group(600, auc=0.5), *[Group(600)] * 4, design="within"),
        {"weak_slice": True},
    ),
    Scenario(
        "AUC 0.72 against 0.8, 300 positives in each of 5 slices",
        sliced(Group(1500, 0.2, 0.72), *[Group(1500, 0.2)] * 4),
        {"weak_slice": True},
    ),
    Scenario(
        "4 classes half as far apart in 1 of 8 slices", many_classes(8, 200, weak=0.75), {"weak_slice": True}
    ),
    Scenario(
        "False alarms 19% against 5%, on 110 and 1,100 negatives",
        sliced(with_false_alarms(110, 0.19), with_false_alarms(1100, 0.05)),
        {"weak_slice": False, "uneven_errors": True},
    ),
    Scenario("18 steady months of 90 positives", monthly(*[MONTH] * 18, checks=ALARM), STEADY),
    Scenario("12 steady months of 80 rows", monthly(*[Group(80, 0.2)] * 12, checks=ALARM), STEADY),
    Scenario(
        "60 steady months of 10 positives, tied scores",
        monthly(*[Group(100)] * 60, shape="tied", checks=ALARM),
        STEADY,
    ),
    Scenario(
        "12 steady months, weights", monthly(*[Group(400, 0.2)] * 12, design="weights", checks=ALARM), STEADY
    ),
    Scenario(
        "12 steady months of 40 clusters",
        monthly(*[Group(400, 0.2)] * 12, design="within", checks=ALARM),
        STEADY,
    ),
    Scenario(
        "Prevalence alone falls from 20% to 3% in 12 months",
        monthly(*(Group(900, p, 0.87) for p in np.geomspace(0.2, 0.03, 12)), checks=ALARM),
        {"got_worse": False, "check": False},
    ),
    Scenario(
        "A broken month, 4 months ago, in 18",
        monthly(*[MONTH] * 13, Group(900, auc=0.55), *[MONTH] * 4),
        {"got_worse": False},
    ),
    Scenario(
        "AUC decays from 0.87 to 0.76 in 18 months of 90 positives",
        monthly(*(Group(900, auc=auc) for auc in np.linspace(0.87, 0.76, 18)), checks=ALARM),
        {"got_worse": True, "check": True},
    ),
    Scenario(
        "AUC breaks from 0.85 to 0.77 in month 12, of 200 positives",
        monthly(*[Group(1000, 0.2, 0.85)] * 11, Group(1000, 0.2, 0.77), checks=ALARM),
        {"got_worse": True, "check": True},
    ),
    Scenario(
        "Scores move by half a standard deviation, 400 rows a month",
        monthly(*[Group(400)] * 5, Group(400, shift=0.5)),
        {"scores_shifted": True},
    ),
    Scenario("10 rivals as good as the reference, 300 rows", rivals(10, 300), {"better_model": False}),
    Scenario(
        "1 of 3 rivals has AUC 0.85 against 0.8, 1,000 rows",
        rivals(3, 1000, gain=0.05),
        {"better_model": True},
    ),
    Scenario(
        "A rival as good as the reference in each of 10 slices",
        rivals(1, 2000, slices=10),
        {"worse_in_slice": False},
    ),
    Scenario(
        "A rival is noise in 1 of 10 slices of 200 rows",
        rivals(1, 2000, slices=10, is_broken=True),
        {"worse_in_slice": True},
    ),
    Scenario("Equal learners, 5 × 5 folds of 177 cases", cross_validated(177), {"told_apart": False}),
    Scenario(
        "Equal learners, 10 folds of 300 cases",
        cross_validated(300, folds=10, repeats=1),
        {"told_apart": False},
    ),
    Scenario(
        "AUC 0.93 against 0.77, 5 × 5 folds of 177 cases",
        cross_validated(177, second=1.9),
        {"told_apart": True},
    ),
    Scenario("Calibrated, 200 rows", forecasts(200), {"miscalibrated": False}),
    Scenario("Calibrated, 5,000 rows, 2% positive", forecasts(5000, 0.01), {"miscalibrated": False}),
    Scenario("Calibrated, 1,000 rows, weights", forecasts(1000, design="weights"), {"miscalibrated": False}),
    Scenario("Calibrated, 100 clusters", forecasts(1000, design="clusters"), {"miscalibrated": False}),
    Scenario("Calibration slope 0.6, 1,000 rows", forecasts(1000, slope=0.6), {"miscalibrated": True}),
    Scenario("Off in waves, 2,000 rows", forecasts(2000, waves=0.7), {"miscalibrated": True}),
    Scenario(
        "Scores are noise, 300 rows",
        single(Group(300, 0.2, 0.5, shift=1), costs=COSTS),
        dict.fromkeys(SKILLS, False),
    ),
    Scenario(
        "AUC 0.75, 300 rows",
        single(Group(300, 0.2, 0.75, shift=0.7), costs=COSTS),
        dict.fromkeys(SKILLS, True),
    ),
    Scenario(
        "As good as in training, 500 rows",
        after(Group(500, 0.2), Group(500, 0.2), "train"),
        {"worse_than_training": False, "scores_shifted": False},
    ),
    Scenario(
        "AUC 0.8 after 0.9 in training, 1,000 rows",
        after(Group(1000, 0.2, 0.9), Group(1000, 0.2), "train"),
        {"worse_than_training": True},
    ),
    Scenario(
        "A cut's sensitivity is just short of its target",
        after(Group(5000, 0.5), Group(500, 0.2, shift=-0.05), "validation", thresholds=CUT),
        {"meets_target": False},
    ),
    Scenario(
        "It is 0.91 for a target of 0.8, 100 positives",
        after(Group(5000, 0.5), Group(500, 0.2, shift=0.5), "validation", thresholds=CUT),
        {"meets_target": True},
    ),
    Scenario(
        "10 classes found equally often, 500 rows", classes_found([0.8] * 10, 500), {"weak_class": False}
    ),
    Scenario(
        "1 of 10 classes found 50% against 80%, 500 rows",
        classes_found([0.5] + [0.8] * 9, 500),
        {"weak_class": True},
    ),
    Scenario(
        "Abstains on 20% of each class, 300 rows", answering(300, [0.8, 0.8]), {"uneven_abstentions": False}
    ),
    Scenario(
        "Abstains on 10% against 30%, 300 rows", answering(300, [0.9, 0.7]), {"uneven_abstentions": True}
    ),
]
