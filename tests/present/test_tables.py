import pytest

from reportgen.present.tables import Cell, Table


def table_of(*texts):
    table = Table()
    for title, width in (("Name", 20), ("Rows", 1), ("Share", 4)):
        table.column(title, width)
    table.line(*texts)
    return table


def test_in_a_crowded_table_the_names_give_way_and_not_the_figures():
    figures = [Cell("0.742", "(0.700 to 0.777)")] * 7
    short, long = (
        Table.of("", ["Name", "Rows", ["AUC"] * 7], [[name, "3,940", figures]], style="stacked small").widths
        for name in ("a", "a" * 40)
    )
    assert long[0] > short[0]
    assert long[1] == pytest.approx(100 * (len("3,940") + 2) / 124, abs=0.3)


def test_columns_keep_their_proportions_unless_a_number_would_break():
    roomy = Table()
    for width in (2, 1, 1):
        roomy.column("A", width)
    assert roomy.widths == pytest.approx([50, 25, 25], abs=0.02)

    narrow, widened = (table_of("a", rows, "5%").widths for rows in ("7", "123,456,789"))
    assert widened[1] > 1.8 * narrow[1]
    assert widened[0] < narrow[0]
    assert sum(widened) == pytest.approx(100, abs=0.2)


def test_rounding_never_makes_a_table_wider_than_the_page():
    table = Table()
    for width in (4.1, 1.6, 2.45, 2.2):
        table.column("A", width)
    even = Table.of("", "ABCDEF", [[*"123456"]])

    assert all(99.9 < sum(each.widths) < 100 for each in (table, even))
