"""The keys of a dataset: where its rows are."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from reportgen.spec.fields import KEYWORD, Count, DataPath, Encoding, Flag, Name, Secret, to_list
from reportgen.spec.keys.section import Names, SpecSection, short_for


class PublishedTable(SpecSection):
    """A published confusion matrix."""

    tp: Count
    """Positive cases called positive."""
    fp: Count
    """Negative cases called positive."""
    fn: Count
    """Positive cases called negative."""
    tn: Count
    """Negative cases called negative."""


class Joined(SpecSection):
    """A file with further columns for a dataset's rows."""

    path: DataPath
    """A file, a glob or a folder, relative to the spec."""
    rename: dict[Name, Name] = {}
    """New names for its columns, as {name in the file: name in the spec}."""
    columns: Names = []
    """The names of its columns, if it has no header."""
    rows: Name | None = None
    """Where the rows are, if the file is a JSON document."""
    sheet: Name | None = None
    """The sheet of a workbook. By default the dataset's."""
    encoding: Encoding | None = None
    """The encoding of a text file. By default the dataset's."""


JoinedAsTyped = Annotated[Joined, BeforeValidator(short_for("path"), str | Joined)]


class CrossValidation(SpecSection):
    """The rows are out-of-fold predictions."""

    fold: Name
    """The column that names each row's fold."""
    repeat: Name | None = None
    """The column that names each row's repeat."""
    case: Name | None = None
    """The column that names the case, which occurs once in each repeat."""


class Dataset(SpecSection):
    """Rows to evaluate, or a published table."""

    path: DataPath | None = None
    """A file, a glob, a folder of Parquet files or a Delta table: relative to the spec, or in a bucket."""
    database: Secret | None = Field(default=None, repr=False)
    """A SQLAlchemy URL, in place of a file. ${NAME} stands for an environment variable."""
    query: Secret | None = Field(default=None, repr=False)
    """With `database`: the SQL that gives the rows."""
    counts: PublishedTable | None = None
    """A published table, in place of a file."""
    role: Annotated[Literal["train", "validation", "test"], KEYWORD] = "test"
    """What the rows were used for. Figures on training rows are optimistic."""
    label: Name | None = None
    """This dataset's column of actual classes, if it differs from the spec's."""
    weight: Name | None = None
    """This dataset's column of weights."""
    cluster: Name | None = None
    """This dataset's column of clusters."""
    count: Name | None = None
    """This dataset's column of counts."""
    cross_validation: CrossValidation | None = None
    """Says that this dataset's rows are out-of-fold predictions."""
    rows: Name | None = None
    """Where the rows are in a JSON document, such as results.samples."""
    sheet: Name | None = None
    """The sheet of a workbook. Needed only if several have the columns."""
    encoding: Encoding | None = None
    """The encoding of a text file that is not UTF-8, such as cp1252 or utf-16."""
    decimal: Annotated[Literal["point", "comma"], KEYWORD] | None = None
    """The decimal mark. Needed only if numbers such as 1,234 leave it open."""
    columns: Names = []
    """The names of the columns, for a file with no header."""
    where: dict[Name, Annotated[Names, Field(min_length=1)]] = {}
    """Keep only the rows that have these values: one or a list for each column."""
    join: Annotated[list[JoinedAsTyped], BeforeValidator(to_list, JoinedAsTyped | list[JoinedAsTyped])] = []
    """Files with further columns for the same rows."""
    key: Name | None = None
    """The column that names each row, and matches rows across joined files. A repeat is refused."""
    by_position: Flag = False
    """Match joined files by the order of their rows, in place of a `key`."""


DatasetAsTyped = Annotated[Dataset, BeforeValidator(short_for("path"), str | Dataset)]
