"""The ids of a report's sections, which the spec and the pages share."""

# In the order of a page that has no concern.
SECTIONS = (
    "checks",
    "scores",
    "imbalance",
    "thresholds",
    "abstentions",
    "ranking",
    "scorecard",
    "classes",
    "labels",
    "comparison",
    "folds",
    "datasets",
    "calibration",
    "recalibration",
    "decisions",
    "slices",
    "validation",
    "segments",
    "trend",
    "inputs",
)
APPENDIX = ("method", "data", "spec", "classical", "glossary")
# What `theme.omit` takes.
OMITTABLE = (*SECTIONS, "contents", "appendix", *APPENDIX, "sign_off")
