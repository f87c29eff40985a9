"""Which columns are features, and of what kind, which only all their values can show."""

import re
from collections.abc import Iterator, Sequence

from reportgen.columns.chunk import Feature, Kind
from reportgen.columns.groups.features import FeatureColumn, FeatureScan
from reportgen.columns.groups.slice_order import in_natural_order
from reportgen.columns.reading import Reading, header_and_free_columns
from reportgen.columns.sightings import commonest_spellings, values_in
from reportgen.problems import InputError
from reportgen.spec import limits
from reportgen.spec.faults import SpecFault
from reportgen.spec.load import LoadedSpec
from reportgen.spec.names import BLANK, fold, quoted, tidy, value_key
from reportgen.workers import Workers

# With fewer values, all may well differ by chance.
_ENOUGH_TO_TELL = 20
_IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid|key|index)|unnamed: \d+)|.*[a-z](Id|ID)")


def list_all_features(loaded: LoadedSpec, workers: Workers) -> None:
    """Write out `features: all` as the columns that have no other job than to be sliced by."""
    spec = loaded.spec
    header, free = header_and_free_columns(loaded, workers)
    sliced = {fold(column): column for column in spec.slice_columns}
    names = [sliced.get(fold(name), name) for name in header if name in free or fold(name) in sliced]
    spec.features = list({fold(name): name for name in names if tidy(name)}.values())
    if len(spec.features) > limits.FEATURES:
        message = (
            f"{len(spec.features):,} columns have no other job, over the limit of {limits.FEATURES} features"
        )
        raise InputError(loaded.problem(("features",), message, "List those that matter most."))


def settle_kinds(readings: Sequence[Reading]) -> None:
    """A feature whose blocks were read as different kinds is a category, and is read again as one."""
    stale = {}
    for roles in _by_column(readings).values():
        kinds = {kind for reading, role in roles for seen in reading.seen(role) for kind in seen.kinds}
        kind: Kind = "category" if len(kinds) > 1 else min(kinds, default="number")
        for reading, role in roles:
            role.kind = kind
            if kind == "category" and any(seen.filled or seen.has_blanks for seen in reading.seen(role)):
                stale[reading.name] = reading
    for reading in stale.values():
        reading.scan_again()


class FeatureResolver:
    def __init__(self, readings: Sequence[Reading], headline: str | None, may_skip: bool) -> None:
        self._readings, self._headline, self._may_skip = readings, headline, may_skip
        self.features: dict[str, Feature] = {}
        # By column, the reason.
        self.skipped: dict[str, str] = {}

    def resolve(self) -> Iterator[SpecFault]:
        """Fill in `features` and `skipped`, and give every role its codes."""
        for column, roles in _by_column(self._readings).items():
            scans = [seen for reading, role in roles for seen in reading.seen(role)]
            own = [
                seen
                for reading, role in roles
                if reading.name == self._headline
                for seen in reading.seen(role)
            ]
            kind = roles[0][1].kind
            assert kind
            names = commonest_spellings([values_in(seen.sightings for seen in scans)])
            is_too_many = len(names) > limits.SLICE_VALUES or any(seen.has_too_many_values for seen in scans)
            if self._may_skip and (reason := _why_skipped(column, kind, own, is_too_many)):
                self.skipped[column] = reason
                for reading, role in roles:
                    reading.roles = [other for other in reading.roles if other is not role]
            elif is_too_many:
                yield _too_many_values(column, scans)
            else:
                values = in_natural_order(
                    list({name if key not in ("", BLANK) else BLANK for key, name in names.items()})
                )
                self.features[column] = Feature(kind, tuple(values))
                for _, role in roles:
                    role.codes = {value_key(name): code for code, name in enumerate(values)}


def _by_column(readings: Sequence[Reading]) -> dict[str, list[tuple[Reading, FeatureColumn]]]:
    roles: dict[str, list[tuple[Reading, FeatureColumn]]] = {}
    for reading in readings:
        for role in reading.of_kind(FeatureColumn):
            roles.setdefault(role.column, []).append((reading, role))
    return roles


def _why_skipped(column: str, kind: Kind, scans: Sequence[FeatureScan], is_too_many: bool) -> str | None:
    if kind == "category":
        values = values_in(seen.sightings for seen in scans)
        filled = [value.rows for key, value in values.items() if key]
        if is_too_many or len(filled) > max(sum(filled) / 2, _ENOUGH_TO_TELL):
            if any(seen.has_lists for seen in scans):
                return "list"
            return "free text" if any(" " in seen.example for seen in scans) else "identifier"
        return "constant" if len(values) < 2 else None
    count = sum(seen.filled for seen in scans)
    width = max(seen.highest for seen in scans) - min(seen.lowest for seen in scans) if count else 0
    if not count or not (width or any(seen.has_blanks for seen in scans)):
        return "constant"
    if kind == "number" and width >= _ENOUGH_TO_TELL and all(seen.is_whole for seen in scans):
        # Numbered rows leave few numbers out, and measurements that close together would recur.
        is_serial = (width < 20 * count and count >= 10 * _ENOUGH_TO_TELL) or width == count - 1
        if _IDENTIFIER_NAME.fullmatch(column) or (is_serial and not any(seen.has_repeats for seen in scans)):
            return "identifier"
    return None


def _too_many_values(column: str, scans: Sequence[FeatureScan]) -> SpecFault:
    message = (
        f"the feature {quoted(column)} is neither numbers, dates nor up to {limits.SLICE_VALUES:,} categories"
    )
    if example := next((seen.example for seen in scans if seen.example), None):
        message += f": it holds {quoted(example)}"
    mend = "Take it out of `features`, correct the values that are no numbers, or write dates as 2026-03-14."
    return SpecFault(("features",), message, mend)
