"""What a run or a match needs compiled."""

from alphastar.compiling import BENCHMARK_BOTS, DATASETS, ENGINE, FEATURES, TEACHERS, compile_ahead
from alphastar.training.run.progress import Reporter


def compile_once(reporter: Reporter) -> None:
    compile_ahead((ENGINE, TEACHERS, BENCHMARK_BOTS, FEATURES, DATASETS), reporter.say)
