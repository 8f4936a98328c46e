"""Another import path of `zerogym.selfplay.pass_rates`, which programs and pickles use."""

from zerogym.selfplay.pass_rates import PassAtK, PassRates, evaluate

__all__ = ["PassAtK", "PassRates", "evaluate"]
