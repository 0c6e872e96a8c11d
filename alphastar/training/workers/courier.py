"""Files that a worker makes travel back with its answer, so that no two machines need share a disk."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from league.files import atomic_path

Job = TypeVar("Job")
Product = TypeVar("Product")


@dataclass(frozen=True)
class Parcel(Generic[Product]):
    product: Product
    files: dict[Path, bytes]

    def unpack(self, folder: Path) -> Product:
        """Write the files at their places under `folder`."""
        for place, content in self.files.items():
            with atomic_path(folder / place) as temporary:
                temporary.write_bytes(content)
        return self.product


def parcelled(function: Callable[[Job, Path], Product], job: Job) -> Parcel[Product]:
    """Call `function` with an empty folder, and pack all that it leaves there."""
    with tempfile.TemporaryDirectory(prefix="alphastar-") as name:
        folder = Path(name)
        product = function(job, folder)
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        return Parcel(product, {path.relative_to(folder): path.read_bytes() for path in paths})
