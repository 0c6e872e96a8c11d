"""Importing a user's code by name. This runs it, so the name must come from the user."""

import importlib
import importlib.util
import sys
import traceback
import uuid
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from alphastar.errors import UsageError, suggest

_OWN_PACKAGES = ("alphastar", "league", "replays")
_OWN_FOLDER = Path(__file__).parents[1]


def import_object(reference: str) -> object:
    """What `FILE.py:NAME` or `package.module:NAME` names."""
    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise UsageError(
            f"{reference!r} must name a file or module and a name in it, such as my_bots.py:Rusher."
        )
    path = Path(source).expanduser()
    is_file = path.suffix.lower() == ".py"
    if is_file and not path.is_file():
        raise UsageError(f"There is no file {path}.")
    try:
        module = _run_file(path.resolve()) if is_file else importlib.import_module(source)
    except Exception as error:
        hint = "" if is_file else "\nA file's name ends in .py, and a module must be installed."
        raise UsageError(f"{source} cannot be imported:\n{describe_failure(error)}{hint}") from error
    if not hasattr(module, name):
        own = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        raise UsageError(f"{source} has no {name!r}.{suggest(name, own)}")
    return getattr(module, name)


def _run_file(path: Path) -> ModuleType:
    """It may import the files beside it. They are then forgotten, so that two folders' names cannot clash."""
    name = f"user_code_{uuid.uuid4().hex}"
    spec = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(path)))
    assert spec and spec.loader
    known, module = set(sys.modules), importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    sys.path.insert(0, str(path.parent))
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(str(path.parent))
        beside = {*modules_in(path.parent), name} - known
        for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] in beside]:
            del sys.modules[loaded]
    return module


def modules_in(folder: Path) -> list[str]:
    """The imported modules and packages that lie right in a folder of the user's."""
    if folder.name in ("site-packages", "dist-packages"):
        return []
    return [
        name
        for name, module in list(sys.modules.items())
        if "." not in name and name not in (*_OWN_PACKAGES, "__main__") and folder_of(module) == folder
    ]


def folder_of(module: ModuleType) -> Path | None:
    """Where a top-level module or package was found."""
    fields = getattr(module, "__dict__", {})
    place = next(iter(fields.get("__path__") or [fields.get("__file__")]), None)
    return Path(place).resolve().parent if isinstance(place, str) else None


def describe_failure(error: Exception) -> str:
    """A traceback through the user's own lines alone."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).is_relative_to(_OWN_FOLDER) and "importlib" not in frame.filename
    ]
    ending = [str(error)] if isinstance(error, UsageError) else traceback.format_exception_only(error)
    return "".join([*traceback.format_list(frames), *ending]).rstrip()
