"""What every section of a spec shares."""

from typing import Annotated, Any, NamedTuple

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from reportgen.spec import limits
from reportgen.spec.fields import Name, to_list


class Stray(NamedTuple):
    """Stands for the value of an unknown key, so that its fault can say which keys there are."""

    value: Any
    known: list[str]


class SpecSection(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, given: Any) -> Any:
        """A key with nothing after it is as good as absent."""
        if not isinstance(given, dict):
            return given
        known = cls.key_names()
        strays = {key: Stray(value, known) for key, value in given.items() if key not in known}
        return {key: value for key, value in given.items() if value is not None} | strays

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


def short_for(key: str) -> Any:
    return lambda given: {key: given} if isinstance(given, str) else given


def plain_or_section(plain: Any, section: type[SpecSection]) -> Any:
    """Reads `key: value` pairs as the section. A union would report each fault once for either form."""

    def read(given: Any, as_plain: ValidatorFunctionWrapHandler) -> Any:
        return section.model_validate(given) if isinstance(given, dict) else as_plain(given)

    return WrapValidator(read, plain | section)


Names = Annotated[list[Name], BeforeValidator(to_list, Name | list[Name])]
Classes = Annotated[Names, Field(max_length=limits.CLASSES)]
