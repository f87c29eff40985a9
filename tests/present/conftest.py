import pytest

from reportgen.present.renderer import Renderer


@pytest.fixture(scope="package")
def press():
    with Renderer(pdf=False) as started:
        yield started


@pytest.fixture(scope="package")
def pdf_press():
    with Renderer(pdf=True) as started:
        yield started
