"""A user's code on its way to workers, which may be on machines that lack the file."""

import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from alphastar.errors import UsageError
from alphastar.scripting.importing import folder_of, modules_in


class Shipment:
    """A callable that is pickled with its code, and with that of the modules beside its own or the script.

    It goes only to a run's own workers, and never into a file. Every copy is equal to the original.
    """

    def __init__(self, content: Callable[..., Any], module: str) -> None:
        """`module` is the name of the one that defines it."""
        self._content: Callable[..., Any] | None = content
        self._module, self._token, self._packed = module, uuid.uuid4(), b""

    def open(self) -> Callable[..., Any]:
        if self._content is None:
            try:
                self._content = pickle.loads(self._packed)
            except (ImportError, AttributeError) as error:
                raise UsageError(
                    f"A worker cannot load your code: {error}. Install what it imports on every node."
                ) from error
        return self._content

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shipment) and self._token == other._token

    def __hash__(self) -> int:
        return hash(self._token)

    def __getstate__(self) -> dict[str, Any]:
        self._packed = self._packed or self._pack()
        return vars(self) | {"_content": None}

    def _pack(self) -> bytes:
        import cloudpickle

        # A file that was named has left `sys.modules`, and so goes by value unasked.
        homes = (sys.modules.get(name) for name in (self._module.partition(".")[0], "__main__"))
        folders = filter(None, {Path.cwd(), *map(folder_of, filter(None, homes))})
        names = {name for folder in folders for name in modules_in(folder)}
        names -= cloudpickle.list_registry_pickle_by_value()
        for name in names:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        try:
            return cloudpickle.dumps(self._content)
        except (TypeError, pickle.PicklingError) as error:
            raise UsageError(
                f"Your code cannot be sent to Ray's workers: {error}. Make that object where it is used."
            ) from error
        finally:
            for name in names:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
