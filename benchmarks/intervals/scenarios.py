"""The scenarios of the coverage study, in groups. Each has at least five expected cases of a class."""

from benchmarks.intervals.populations import ClassSample, CrossValidation, LabelSample, Population, Sample
from benchmarks.intervals.simulate import Bands, Contrasted, Folded, Sliced, Whole


def two_class(rows, prevalence, auc, shape="binormal", **design):
    return Sample(rows, Population(prevalence, auc, shape), **design)


def whole(rows, *population, **design):
    """With more samples where they are cheap."""
    is_dear = rows > 5000 or "rival_auc" in design
    return Whole(two_class(rows, *population, **design), 300 if is_dear else 500)


def sliced(*sample, **design):
    return Sliced(two_class(*sample, **design))


def alike(groups, *sample, **design):
    return Contrasted(*[two_class(*sample, **design)] * 2, groups)


IDLE_CLUSTERS = whole(6000, 0.2, 0.95, clusters=30, shared=0)

GROUPS = {
    "50 to 200 rows": [
        whole(50, 0.5, 0.65),
        whole(50, 0.5, 0.9, "wide"),
        whole(54, 0.5, 0.98),
        whole(50, 0.1, 0.8),
        whole(200, 0.05, 0.95),
        whole(200, 0.3, 0.85, "skewed"),
        whole(200, 0.5, 0.995),
    ],
    "5 to 10 positives in 1,000 rows": [
        whole(1000, 0.005, 0.65),
        whole(1000, 0.005, 0.9, "skewed"),
        whole(1000, 0.01, 0.8, "wide"),
        whole(1000, 0.01, 0.95),
        whole(1000, 0.01, 0.99, "hidden"),
    ],
    "1,000 to 50,000 rows, sorted by label": [
        whole(1000, 0.5, 0.8, "hidden", design="sorted"),
        whole(5000, 0.01, 0.6, design="sorted"),
        whole(5000, 0.4, 0.9998, design="sorted"),
        whole(50_000, 0.005, 0.9, "skewed", design="sorted"),
    ],
    "Tied scores": [
        whole(100, 0.3, 0.85, "tied"),
        whole(1000, 0.02, 0.95, "tied"),
        whole(5000, 0.1, 0.75, "tied"),
    ],
    "Weights": [
        whole(200, 0.3, 0.85, design="weights"),
        whole(2000, 0.02, 0.95, "wide", design="weights"),
        whole(1000, 0.03, 0.85, design="stratified"),
    ],
    "Heavy weights": [
        whole(500, 0.3, 0.8, design="heavy weights"),
        whole(3000, 0.2, 0.8, design="heavy weights"),
    ],
    "Clusters": [
        whole(600, 0.3, 0.85, clusters=10),
        whole(600, 0.3, 0.85, clusters=30),
        whole(3000, 0.2, 0.95, clusters=30, shared=0.6),
        IDLE_CLUSTERS,
        whole(2000, 0.05, 0.95, "skewed", clusters=100),
        whole(12_000, 0.1, 0.8, clusters=4000, design="weights"),
    ],
    "Budgets": [
        whole(200, 0.3, 0.85, top_share=0.1),
        whole(1000, 0.1, 0.95, top_share=0.2),
        whole(5000, 0.02, 0.9, "wide", top_share=0.01),
        whole(1000, 0.2, 0.9, top_share=0.3, clusters=50, design="weights"),
    ],
    "Costs that are columns": [
        whole(200, 0.2, 0.8, amounts=1),
        whole(1000, 0.05, 0.9, amounts=1.5),
        whole(2000, 0.2, 0.8, amounts=0.5),
        whole(2000, 0.2, 0.8, amounts=2),
        whole(1000, 0.2, 0.85, amounts=1.5, rival_auc=0.8),
        whole(1000, 0.2, 0.9, amounts=1, top_share=0.2),
    ],
    "Differences between models": [
        whole(50, 0.5, 0.9, rival_auc=0.8),
        whole(200, 0.5, 0.85, "tied", rival_auc=0.85),
        whole(1000, 0.01, 0.97, rival_auc=0.9),
        whole(1000, 0.1, 0.99, "wide", rival_auc=0.98, correlation=0.95),
        whole(1000, 0.02, 0.99, "hidden", rival_auc=0.99, rival_shape="binormal", correlation=0.99),
        whole(600, 0.3, 0.85, rival_auc=0.8, clusters=30),
    ],
    "Bands of charts": [
        Bands(two_class(200, 0.3, 0.8), 200),
        Bands(two_class(5000, 0.02, 0.9, "skewed"), 200),
        Bands(two_class(2000, 0.3, 0.85, "wide", design="weights"), 200),
        Bands(two_class(2000, 0.3, 0.85, clusters=30), 200),
    ],
    "Slices": [
        sliced(20, 0.3, 0.8),
        sliced(50, 0.5, 0.98),
        sliced(100, 0.05, 0.65),
        sliced(200, 0.3, 0.85, "skewed"),
        sliced(100, 0.3, 0.85, "tied"),
        sliced(1000, 0.01, 0.95, "wide"),
        sliced(1000, 0.5, 0.8, "hidden"),
        sliced(200, 0.1, 0.9, rival_auc=0.85),
    ],
    "Slices with weights or clusters": [
        sliced(200, 0.3, 0.85, design="weights"),
        sliced(500, 0.05, 0.85, design="stratified"),
        sliced(500, 0.3, 0.8, design="heavy weights"),
        sliced(100, 0.3, 0.85, clusters=6),
        sliced(600, 0.2, 0.85, clusters=30),
    ],
    "Differences, gaps and ratios between slices": [
        Contrasted(two_class(100, 0.2, 0.7), two_class(1000, 0.2, 0.9)),
        Contrasted(*(two_class(300, 0.3, auc, clusters=30, design="weights") for auc in (0.75, 0.85)), 3),
        alike(2, 100, 0.1, 0.85),
        alike(20, 150, 0.2, 0.8),
    ],
    "Means over folds": [
        Folded(CrossValidation(180, 0.35, folds=5, repeats=5)),
        Folded(CrossValidation(600, 0.1, folds=10, repeats=1)),
    ],
    "Multi-class": [
        Sliced(ClassSample(60, 3, 1.5)),
        Sliced(ClassSample(200, 4, 3.5, imbalance=10)),
        Sliced(ClassSample(3000, 4, 1.5, imbalance=10), 500),
        Sliced(ClassSample(300, 20, 2.5, imbalance=3), 500, at_a_time=50),
        Sliced(ClassSample(1000, 100, 3, imbalance=3), 300, at_a_time=20),
    ],
    "Several labels": [
        Sliced(LabelSample(100, 3, 0.3, 0.85), 500),
        Sliced(LabelSample(1000, 5, 0.1, 0.97), 500),
        Sliced(LabelSample(500, 20, 0.05, 0.9), 300, at_a_time=25),
    ],
}

# Where the textbook method is at its worst.
ALSO_BY_PERCENTILE = ("5 to 10 positives in 1,000 rows",)

# Hundreds of errors of each kind: here the intervals should be as wide as the classical ones.
MANY_ERRORS = [
    Whole(two_class(2000, 0.5, 0.8), 400),
    Whole(two_class(5000, 0.3, 0.8, "tied"), 400),
    Whole(two_class(5000, 0.2, 0.82, rival_auc=0.8), 400),
    Sliced(two_class(2000, 0.3, 0.8, "skewed"), 500),
    IDLE_CLUSTERS,
]

# Two models that differ a little and mostly agree. In the last they do not differ.
SIMILAR_MODELS = [
    Whole(sample, 300)
    for sample in (
        two_class(200, 0.5, 0.85, rival_auc=0.81, correlation=0.9),
        two_class(1000, 0.1, 0.85, rival_auc=0.83, correlation=0.95),
        two_class(2000, 0.01, 0.9, rival_auc=0.85, correlation=0.9),
        two_class(1000, 0.1, 0.85, rival_auc=0.85, correlation=0.95),
    )
]
