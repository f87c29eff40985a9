import pytest

from reportgen import InputError
from reportgen.clock import now


def test_source_date_epoch_fixes_the_time(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")

    assert now() == "1970-01-02T00:00:00+00:00"


@pytest.mark.parametrize("value", ["", "yesterday", "1.5", "9" * 30])
def test_a_value_that_is_no_time_is_refused(value, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", value)

    with pytest.raises(InputError, match="SOURCE_DATE_EPOCH"):
        now()
