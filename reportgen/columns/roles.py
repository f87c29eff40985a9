"""Every job that a column can have, and what they ask of the readers together."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from reportgen.columns.amounts import Cluster, Cost, Count, Weight
from reportgen.columns.block_rows import BlockRows, Slot
from reportgen.columns.dates.role import Dates
from reportgen.columns.groups.features import FeatureColumn
from reportgen.columns.groups.folds import Case, Folds
from reportgen.columns.groups.slices import Slices
from reportgen.columns.labels.role import Flagged, IgnoredLabels, Label, Prediction
from reportgen.columns.labels.sets import LabelSet, PredictedSet
from reportgen.columns.role import Column, Role
from reportgen.columns.scores.role import Scores, WinningClass
from reportgen.read.partitions import Request
from reportgen.read.values.categories import distinct_texts
from reportgen.read.values.where import rows_where
from reportgen.spec.keys.top_level import Spec
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import BLANK, value_key

AnyRole = Role[Any, Any]


class Where(Role[None, dict[str, list[str]]]):
    """Leaves out the rows that `where` does not keep. It sees some values of a block that has no others."""

    @classmethod
    def declared(cls, spec: Spec, dataset: str) -> Iterator[Self]:
        if where := spec.datasets[dataset].where:
            here = ("datasets", dataset, "where")
            yield cls(Slot("where"), [Column(column, "identifiers", (*here, column)) for column in where])

    def nothing_seen(self) -> dict[str, list[str]]:
        return {}

    def read(self, rows: BlockRows, seen: dict[str, list[str]]) -> None:
        wanted = rows_where(rows.columns, rows.request.where)
        assert wanted is not None
        if not wanted.any():
            for column in rows.request.where:
                seen[column] = list(filter(None, distinct_texts(rows.columns[column]).texts))[:100]
        rows.leave_out(~wanted, "excluded")


# In the order of reading. Those that leave rows out come first, so that no other role finds fault with them.
ROLES: tuple[type[AnyRole], ...] = (
    Where,
    Count,
    IgnoredLabels,
    Dates,
    Label,
    LabelSet,
    Prediction,
    PredictedSet,
    Scores,
    WinningClass,
    Flagged,
    Cost,
    Weight,
    Cluster,
    Slices,
    Folds,
    Case,
    FeatureColumn,
)


def roles_in(spec: Spec, dataset: str) -> list[AnyRole]:
    return [role for kind in ROLES for role in kind.declared(spec, dataset)]


def request_for(loaded: LoadedSpec, name: str, roles: Sequence[AnyRole]) -> Request:
    spec, dataset = loaded.spec, loaded.spec.datasets[name]
    columns = [column for role in roles for column in role.columns]
    places = {column.name: column.place for column in reversed(columns)}
    required = {column.name for column in columns if not column.is_optional}
    if dataset.key:
        places.setdefault(dataset.key, ("datasets", name, "key"))
        required.add(dataset.key)

    def in_form(form: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column.name for column in columns if column.form == form))

    def of_roles(*kinds: type[AnyRole]) -> tuple[str, ...]:
        return tuple(column.name for role in roles if isinstance(role, kinds) for column in role.columns)

    return Request(
        categories=in_form("categories"),
        identifiers=in_form("identifiers"),
        numbers=in_form("numbers"),
        lists=in_form("lists"),
        dates=of_roles(Dates),
        optional=tuple(dict.fromkeys(column.name for column in columns if column.name not in required)),
        where={column: frozenset(map(value_key, values)) for column, values in dataset.where.items()},
        pending_label=next(iter(of_roles(Label, LabelSet)), None) if spec.missing == "pending" else None,
        outputs=of_roles(Scores, Prediction, PredictedSet),
        named_at={column: loaded.document.cite(place) for column, place in places.items()},
        key=dataset.key if dataset.join else None,
        by_position=dataset.by_position,
        unique=None if dataset.join else dataset.key,
        classes=frozenset(map(value_key, spec.named_classes)),
        keeps_empty_rows=BLANK in map(value_key, spec.class_names),
        expects_missing=spec.missing == "drop",
        encoding=dataset.encoding,
        sheet=dataset.sheet,
        rows=dataset.rows,
        decimal=dataset.decimal,
    )
