"""Another import path of `zerogym.selfplay.samples`, which programs and pickles use."""

from zerogym.selfplay.samples import (
    Generate,
    Mode,
    Prompt,
    Purpose,
    Sample,
    check_count,
    complete,
    derive_seed,
    mean,
    prompts_of,
    set_advantages,
    text_of,
)

#: What the default of self-play, the bare name `azr`, stands for.
AZR = "azr-v1"

__all__ = [
    "AZR",
    "Generate",
    "Mode",
    "Prompt",
    "Purpose",
    "Sample",
    "check_count",
    "complete",
    "derive_seed",
    "mean",
    "prompts_of",
    "set_advantages",
    "text_of",
]
