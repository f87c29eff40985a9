import pytest

from reportgen.render.press import Press


@pytest.fixture(scope="package")
def press():
    with Press(pdf=False) as started:
        yield started


@pytest.fixture(scope="package")
def pdf_press():
    with Press(pdf=True) as started:
        yield started
