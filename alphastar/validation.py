"""Pydantic's findings as one sentence, with the likely meaning of a misspelt key or choice."""

import dataclasses
import re
import reprlib
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from alphastar.errors import nearest, suggest

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_UNKNOWN_CHOICE = ("literal_error", "enum")
_SHORT = reprlib.Repr()
_SHORT.maxstring = 100


def explain(error: ValidationError, model: type[BaseModel], other_keys: Sequence[str] = ()) -> str:
    """The first fault, as "key = value: reason.". `other_keys` may stand beside the model's own."""
    # A misspelt key is also a missing one, and only as the first does it show the fix.
    fault = min(error.errors(), key=lambda fault: fault["type"] not in _UNKNOWN_KEY)
    key, value = ".".join(map(str, fault["loc"])), fault["input"]
    if fault["type"] in _UNKNOWN_KEY:
        return f"there is no setting {key!r}.{_suggest_key(model, fault['loc'], other_keys)}"
    reason = fault["msg"].removeprefix("Value error, ")
    reason += "" if reason.endswith((".", "?")) else "."
    if fault["type"] in _UNKNOWN_CHOICE:
        choices = re.findall("'(.*?)'", fault["ctx"]["expected"])
        reason += suggest(str(value), choices) if nearest(str(value), choices) else ""
    shown = "" if isinstance(value, dict) else f" = {_SHORT.repr(value)}"
    return f"{key}{shown}: {reason}" if key else reason


def _suggest_key(model: type[BaseModel], place: Sequence[int | str], other_keys: Sequence[str]) -> str:
    *tables, name = map(str, place)
    beside = _fields(model)
    for table in tables:  # Places in a list and names of the user's own are no fields, and are passed over.
        beside = _fields(beside.get(table)) or beside
    everywhere = [*other_keys, *_dotted_keys(model)]
    misplaced = [key for key in everywhere if key.rpartition(".")[2] == name]
    if misplaced:
        return suggest(name, misplaced)
    own = [*beside, *(() if tables else other_keys)]
    return suggest(name, own) or suggest(".".join((*tables, name)), everywhere)


def _fields(annotation: Any) -> dict[str, Any]:
    """Of the model or dataclass that an annotation holds, if any: each one's own annotation."""
    if arguments := get_args(annotation):
        return next(filter(None, map(_fields, arguments)), {})
    if dataclasses.is_dataclass(annotation):
        return {field.name: field.type for field in dataclasses.fields(annotation)}
    return {name: field.annotation for name, field in getattr(annotation, "model_fields", {}).items()}


def _dotted_keys(model: Any) -> Iterator[str]:
    for name, annotation in _fields(model).items():
        yield name
        if not get_args(annotation):
            yield from (f"{name}.{inner}" for inner in _dotted_keys(annotation))
