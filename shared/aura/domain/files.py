"""How a person says that files are to be read, and the limits on them."""

import codecs
import tomllib
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from aura.domain.inputs import Input, Moment, Name, Note, at_field, read_json, validated
from aura.domain.knowledge.values import ValueType
from aura.domain.signals import Scheme
from aura.domain.sizes import MAX_FILE_BYTES as MAX_FILE_BYTES
from aura.domain.sizes import size_text as size_text
from aura.errors import Invalid

MAX_WHOLE_BYTES = 256 * 2**20  # of what must be held at once: a PDF, a page, a letter, a line
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MEMBERS = 100_000
MAX_DEPTH = 5  # archives and attachments, one inside another
MAX_COLUMNS = 1000
MAX_MAP_CHARACTERS = 30_000

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


class ColumnMap(Input):
    predicate: Name | None = None
    type: ValueType | None = None
    cardinality: Literal["one", "many", "each"] | None = None
    description: Note | None = None
    currency: Name | None = None  # a code, or the column that holds one
    ids: dict[Scheme, Name] = {}  # of an entity

    @model_validator(mode="before")
    @classmethod
    def _a_predicate_alone_will_do(cls, data: object) -> object:
        return {"predicate": data} if isinstance(data, str) else data


class TableMap(Input):
    files: Name = "*"
    sheet: Name = "*"
    origin: Name | None = None
    subject: Name
    ids: dict[Scheme, Name] = {}
    valid_from: Name | None = None
    valid_to: Name | None = None
    last_day: Name | None = None
    columns: dict[Name, ColumnMap] = {}
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None

    @model_validator(mode="after")
    def _one_end(self) -> "TableMap":
        if self.valid_to and self.last_day:
            raise ValueError("give valid_to or last_day, not both")
        return self


class RememberedTable(Input):
    """How a table with these headers was last read."""

    headers: list[str]
    name: str  # of its file
    map: TableMap


class _Maps(Input):
    table: list[TableMap] = Field(min_length=1)


def table_maps(text: str) -> list[TableMap]:
    """A mapping file, in TOML or JSON: one table's fields, or several under `table`."""
    with at_field("map"):
        try:
            data = read_json(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise Invalid(f"not valid TOML: {error}. Put column names in double quotes.") from None
        if "table" in data:
            return validated(TypeAdapter(_Maps), data).table
        return [validated(TypeAdapter(TableMap), data)]


def _mark(word: object) -> object:
    return {"comma": ",", "point": ".", "dot": "."}.get(str(word), word)


def text_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError(f"{name[:40]!r} is no known encoding; try utf-8, windows-1251 or koi8-r") from None
    return codecs.lookup(name).name


class ReadOptions(Input):
    origin: Name | None = Field(None, description="Of documents, tables and signals that name none.")
    subject: Name | None = Field(None, description="The column that names what each row is about.")
    valid_from: Name | None = Field(None, description="The column with the date from which a row holds.")
    map: str | None = Field(None, max_length=MAX_MAP_CHARACTERS, description="The text of a mapping file.")
    date_order: DateOrder | None = None
    decimal: Annotated[DecimalMark | None, BeforeValidator(_mark)] = None
    encoding: Annotated[Name, AfterValidator(text_encoding)] | None = Field(
        None, description="Of text that declares none."
    )
    as_of: Moment | None = Field(None, description="When a table was exported, or a document written.")
    interpret: bool = Field(True, description="Whether the model reads the texts.")

    def maps(self) -> list[TableMap]:
        """A table goes by the first that fits its name."""
        if self.valid_from and not self.subject:
            raise Invalid("--valid-from needs --subject; in a mapping file, write `valid_from`")
        given = [TableMap(subject=self.subject, valid_from=self.valid_from)] if self.subject else []
        return [*(table_maps(self.map) if self.map else ()), *given]
