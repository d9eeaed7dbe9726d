"""Finds the parts that a package holds, one to a file, so that a new one needs no other edit."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


@cache
def subclasses_in(package: ModuleType, base: type[T]) -> tuple[type[T], ...]:
    """Returns the subclasses that a package's modules define, in the order of the files' names."""
    names = (each.name for each in iter_modules(package.__path__, f"{package.__name__}."))
    return tuple(
        each
        for module in map(import_module, names)
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, base) and each is not base
        if each.__module__ == module.__name__
    )
