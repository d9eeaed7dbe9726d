"""The base of every table in a scenario."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from uncheese.errors import did_you_mean


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {did_you_mean(key, cls.model_fields)}")
        return table
