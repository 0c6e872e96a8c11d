"""`python -m alphastar.bench ROW` measures one row in this process, which suits a profiler."""

import json
import pkgutil
import sys

from alphastar.bench.rows import ROWS
from alphastar.runtime import keep_freed_memory

keep_freed_memory()
print(json.dumps(pkgutil.resolve_name(f"alphastar.bench.{ROWS[sys.argv[1]].function}")()))
