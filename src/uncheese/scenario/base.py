"""The base class of a scenario's tables, and the types of field that hold code."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from uncheese.errors import did_you_mean
from uncheese.runs import State
from uncheese.scenario.expressions import expression
from uncheese.scenario.references import is_reference, reference_to


def _check_expression(text: str) -> str:
    expression(text)
    return text


def _read_formula(source: Any) -> str:
    if not isinstance(source, str) and not callable(source):
        raise ValueError(f'write an expression in quotes, such as "{source}".')
    text = reference_to(source)
    return text if is_reference(text) else _check_expression(text)


def _read_code(source: Any) -> str:
    text = reference_to(source) if callable(source) else str(source)
    if not is_reference(text):
        raise ValueError(f"{text!r} names no code. Write file.py:Name or module:Name.")
    return text


_TEXT = WithJsonSchema({"type": "string"})

ExpressionText = Annotated[str, AfterValidator(_check_expression)]

Formula = Annotated[str | Callable[[list[State]], Any], PlainValidator(_read_formula), _TEXT]
"""An expression, or a function of all the states so far. Either is kept as text."""

Code = Annotated[str | Callable[..., Any], PlainValidator(_read_code), _TEXT]
"""A class or function, kept as `module:name`."""


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {did_you_mean(key, cls.model_fields)}")
        return table
