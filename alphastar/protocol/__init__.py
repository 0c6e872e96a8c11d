"""Blizzard's protobuf messages, on a current protobuf runtime.

The generated modules in s2clientprotocol do not import on protobuf 4 or later, and protobuf 3 parses in
pure Python, hundreds of times slower. Their serialized descriptors are still good, so the modules are
built again from those, under their own names, where pysc2 also finds them.
"""

import ast
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import s2clientprotocol
from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.internal import builder

Message: TypeAlias = Any
"""A protobuf message. Their classes are built at run time."""

RESULT_SCORES = {"Victory": 1.0, "Tie": 0.5, "Defeat": 0.0}


def _serialized_descriptor(stem: str) -> bytes:
    source = (Path(s2clientprotocol.__file__).parent / f"{stem}_pb2.py").read_text(encoding="utf-8")
    line = next(line for line in source.splitlines() if line.lstrip().startswith("serialized_pb=_b("))
    return ast.literal_eval(line[line.index("(") + 1 : line.rindex(")")]).encode("latin1")


@cache
def messages(stem: str = "sc2api") -> ModuleType:
    """The module `s2clientprotocol.<stem>_pb2`."""
    serialized = _serialized_descriptor(stem)
    for dependency in descriptor_pb2.FileDescriptorProto.FromString(serialized).dependency:
        messages(Path(dependency).stem)
    module = ModuleType(f"s2clientprotocol.{stem}_pb2")
    descriptor = vars(module)["DESCRIPTOR"] = descriptor_pool.Default().AddSerializedFile(serialized)
    builder.BuildMessageAndEnumDescriptors(descriptor, vars(module))
    builder.BuildTopDescriptorsAndMessages(descriptor, module.__name__, vars(module))
    sys.modules[module.__name__] = module
    setattr(s2clientprotocol, f"{stem}_pb2", module)
    return module
