import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.stats.promise import promised_auc


def test_the_promise_is_the_auc_of_each_case_shared_between_the_classes_by_its_risk():
    weights, risks = np.array([[5.0, 0, 3, 2], [1, 4, 4, 1]]), np.array([0.1, 0.2, 0.5, 0.9])
    expected = [
        roc_auc_score([1] * 4 + [0] * 4, [*risks, *risks], sample_weight=[*row * risks, *row * (1 - risks)])
        for row in weights
    ]

    assert promised_auc(weights, risks) == pytest.approx(expected)
