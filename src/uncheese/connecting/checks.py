"""What the doctor says."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    topic: str
    status: Literal["ok", "remark", "problem"]  # only a problem fails the doctor
    text: str
    remedy: str | None = None
