"""The cells of the coverage study, in groups. Each has at least five expected positives."""

from benchmarks.intervals.populations import ClassSample, Population, Sample


def two_class(rows, prevalence, auc, shape="binormal", **design):
    return Sample(rows, Population(prevalence, auc, shape), **design)


GROUPS = {
    "50 to 200 rows": [
        two_class(50, 0.5, 0.65),
        two_class(50, 0.5, 0.9, "wide"),
        two_class(54, 0.5, 0.98),
        two_class(50, 0.1, 0.8),
        two_class(200, 0.05, 0.95),
        two_class(200, 0.3, 0.85, "skewed"),
        two_class(200, 0.5, 0.995),
    ],
    "5 to 10 positives in 1,000 rows": [
        two_class(1000, 0.005, 0.65),
        two_class(1000, 0.005, 0.9, "skewed"),
        two_class(1000, 0.01, 0.8, "wide"),
        two_class(1000, 0.01, 0.95),
        two_class(1000, 0.01, 0.99),
        two_class(1000, 0.01, 0.99, "hidden"),
    ],
    "1,000 to 50,000 rows, sorted by label": [
        two_class(1000, 0.5, 0.8, "hidden", design="sorted"),
        two_class(5000, 0.01, 0.6, design="sorted"),
        two_class(5000, 0.01, 0.95, design="sorted"),
        two_class(5000, 0.2, 0.9, "wide", design="sorted"),
        two_class(5000, 0.4, 0.9998, design="sorted"),
        two_class(50_000, 0.005, 0.9, "skewed", design="sorted"),
        two_class(50_000, 0.5, 0.75, design="sorted"),
    ],
    "Tied scores": [
        two_class(100, 0.3, 0.85, "tied"),
        two_class(1000, 0.02, 0.95, "tied"),
        two_class(5000, 0.1, 0.75, "tied"),
    ],
    "Weights": [
        two_class(200, 0.3, 0.85, design="weights"),
        two_class(2000, 0.02, 0.95, "wide", design="weights"),
        two_class(1000, 0.03, 0.85, design="stratified"),
    ],
    "Clusters": [
        two_class(600, 0.3, 0.85, clusters=30),
        two_class(2000, 0.05, 0.95, "skewed", clusters=100),
        two_class(12_000, 0.1, 0.8, clusters=4000, design="weights"),
    ],
    "Differences": [
        two_class(50, 0.5, 0.9, rival_auc=0.8),
        two_class(200, 0.5, 0.85, "tied", rival_auc=0.85),
        two_class(1000, 0.01, 0.97, rival_auc=0.9),
        two_class(1000, 0.1, 0.99, "wide", rival_auc=0.98, correlation=0.95),
        two_class(1000, 0.02, 0.99, "hidden", rival_auc=0.99, rival_shape="binormal", correlation=0.99),
        two_class(5000, 0.2, 0.82, "skewed", rival_auc=0.8),
        two_class(600, 0.3, 0.85, rival_auc=0.8, clusters=30),
    ],
    "Multi-class": [
        ClassSample(60, 3, 1.5),
        ClassSample(200, 4, 3.5, imbalance=10),
        ClassSample(3000, 4, 1.5, imbalance=10),
        ClassSample(300, 20, 2.5, imbalance=3),
        ClassSample(1000, 100, 3, imbalance=3),
    ],
}

# Hundreds of errors of each kind: here the intervals should be as wide as the classical ones.
MANY_ERRORS = [
    two_class(2000, 0.5, 0.8),
    two_class(5000, 0.2, 0.85, "skewed"),
    two_class(50_000, 0.02, 0.85, "wide"),
    two_class(5000, 0.3, 0.8, "tied"),
    two_class(5000, 0.2, 0.82, rival_auc=0.8),
    ClassSample(5000, 4, 1.5, imbalance=4),
]

# Two models that differ a little and mostly agree. In the last they do not differ.
SIMILAR_MODELS = [
    two_class(200, 0.5, 0.85, rival_auc=0.81, correlation=0.9),
    two_class(1000, 0.1, 0.85, rival_auc=0.83, correlation=0.95),
    two_class(2000, 0.01, 0.9, rival_auc=0.85, correlation=0.9),
    two_class(5000, 0.2, 0.85, rival_auc=0.845, correlation=0.97),
    two_class(1000, 0.1, 0.85, rival_auc=0.85, correlation=0.95),
]
