import re
from pathlib import Path

import pytest

from reportgen.problems import InputError
from reportgen.results.context import Look
from reportgen.results.sections import OMITTABLE, SECTIONS
from tests.present.hard_cases import evaluated
from tests.present.reading import page_html, sections_of, text_of

MANUAL = (Path(__file__).parents[2] / "docs/themes.md").read_text(encoding="utf-8")


def themed(press, folder, files, results=None):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source, encoding="utf-8")
    return press.render(results or evaluated("counts"), folder).files["index.html"].decode()


def test_one_section_is_replaced_and_the_others_stay(press, tmp_path):
    html = themed(
        press, tmp_path, {"sections/imbalance.html": "<p>Ours: {{ row('sensitivity')|figure }}</p>"}
    )
    assert "Ours: 93.1%" in html
    assert "no-information rate, comes free" not in html
    assert "<h2>Hits and errors</h2>" in html


def test_an_empty_file_removes_a_section_and_the_links_to_it(press, tmp_path):
    html = themed(press, tmp_path, {"sections/imbalance.html": "\n"})
    assert "Class imbalance" not in html
    assert 'href="#thresholds"' in html


def test_the_manuals_templates_work(press, tmp_path):
    files = dict(re.findall(r"```jinja\n\{# my_templates/(\S+) #\}\n(.*?)```", MANUAL, re.DOTALL))
    html = text_of(themed(press, tmp_path, files, evaluated("hard_labels")))
    summary = press.render(evaluated("hard_labels"), tmp_path).files["summary.md"].decode()
    assert len(files) == 3
    assert "It is not shown to outperform the benchmark. The benchmark's balanced" in html
    assert "**It is not shown to outperform the benchmark.** The benchmark's balanced" in summary
    assert "Policy MR-7 asks for a balanced accuracy; here it is 0.500" in html
    assert "Internal: model risk" in html
    assert "The contrarian always says" in html


@pytest.mark.parametrize(
    "name",
    ["everything", "crowded", "thirty_classes", "history", "cross_validated", "abstaining", "unlabelled"],
)
def test_the_manual_lists_every_section_and_part(name):
    for section in sections_of(evaluated(name)).values():
        [line] = re.findall(rf"^\| `{section.id}` \|.*", MANUAL, re.MULTILINE)
        assert all(f"`{part}`" in line.split("|", 2)[2] for part in section.parts)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ results.titel }}", "titel"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{% include 'gone.html' %}", "there is no template gone.html"),
        ("{{ parts.show(section.parts.nothing) }}", "nothing"),
    ],
)
def test_a_broken_template_is_named_with_its_line(press, tmp_path, source, cause):
    with pytest.raises(InputError) as refusal:
        themed(press, tmp_path, {"sections/imbalance.html": f"<p>\n{source}\n</p>"})
    [problem] = refusal.value.problems
    assert (Path(problem.file), problem.line) == (tmp_path / "sections/imbalance.html", 2)
    assert cause in problem.message


def test_logo_accent_and_extra_styles(press, tmp_path):
    look = Look(accent="#7a003c", logo="data:image/png;base64,AAAA")
    results = evaluated("three_positives").model_copy(update={"look": look})
    html = themed(press, tmp_path, {"custom.css": "h1 > b { color: teal }"}, results)
    assert "--accent: #7a003c" in html
    assert 'stroke="#7a003c"' in html
    assert f'src="{look.logo}"' in html
    assert "h1 > b { color: teal }" in html


def test_every_documented_name_can_be_used(tmp_path):
    files = {
        "sections/opening.html": """
            {{ opening.scope|prose }} {{ opening.caution }} {{ opening.tally }}
            {{ parts.show(opening.checks) }} {{ parts.table(opening.models) }}
            {% for answer in opening.answers if answer.id == "better_model" and answer.is_concern %}
            Worse: {{ answer.question|prose }} {{ answer.text }}
            {% endfor %}
            {{ first_page.about|length }} {{ first_page.more_about|length }} {{ first_page.has_description }}
            {{ first_page.has_full_contents }} {{ first_page.has_sign_off }} {{ first_page.scale }}
            {{ first_page.fits }} {{ description }} {{ results.created|day }} {{ row("f1")|interval }}
        """,
        "sections/ranking.html": """
            {% import "parts.html" as parts with context %}<h2>{{ section.title }} ({{ section.id }})</h2>
            {% for name in ("scores", "threshold_slider", "curves", "lead") %}
            {{ parts.show(section.parts[name]) }}
            {% endfor %}
        """,
        "sections/appendix.html": """
            {% for paragraph in appendix.method %}{{ paragraph|prose }}{% endfor %}
            {{ parts.table(appendix.data) }} {{ parts.show(appendix.classical) }} {{ appendix.files|length }}
            {% for metric in appendix.glossary %}{{ metric.label }}: {{ metric.description }} {% endfor %}
            {{ appendix.spec|join }}
        """,
        "report.html": """{% extends "builtin/report.html" %}{% block description %}Ours{% endblock %}""",
    }
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source, encoding="utf-8")
    text = text_of(page_html(evaluated("review"), tmp_path))
    assert "Worse: Is it better than production?" in text
    assert "Over all thresholds (ranking)" in text
    assert text.index("scores overlap") < text.index("Take one “fraud” case")
    assert "Mcnemar’s Test" in text
    assert "Ours" in text


@pytest.mark.parametrize("for_print", [False, True])
def test_omit_drops_each_part_and_every_link_to_it(for_print):
    results = evaluated("typical")
    signs = {
        "imbalance": ">Class imbalance",
        "method": "Data and method",
        "data": "Rows used",
        "spec": "The spec<",
        "classical": "Mcnemar’s Test",
        "glossary": "Glossary",
        "appendix": ">Appendix",
        **({"contents": ">Contents<", "sign_off": "Signature"} if for_print else {}),
    }
    whole = page_html(results, for_print=for_print)
    for id, sign in signs.items():
        html = page_html(results.model_copy(update={"look": Look(omit=[id])}), for_print=for_print)
        assert sign in whole
        assert sign not in html
        assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))


def test_with_everything_omitted_page_one_remains():
    text = text_of(page_html(evaluated("typical").model_copy(update={"look": Look(omit=list(OMITTABLE))})))
    assert "beside a charlatan" in text
    assert "Contents" not in text
    assert "Appendix" not in text


def test_the_manual_names_all_that_can_be_omitted():
    assert re.findall(
        r"^\| `(\w+)` \| `\w+`[^|]*\| [^|]*\|$",
        MANUAL.partition("## Sections")[2].partition("\n## ")[0],
        re.MULTILINE,
    ) == list(SECTIONS)
    assert all(f"`{id}`" in MANUAL for id in OMITTABLE)


def test_a_broken_answer_is_named_with_its_line(press, tmp_path):
    with pytest.raises(InputError) as refusal:
        themed(press, tmp_path, {"answers/beats_chance.html": "\n{{ finding.evidence.nothing|figure }}"})
    [problem] = refusal.value.problems
    assert (Path(problem.file), problem.line) == (tmp_path / "answers/beats_chance.html", 2)
