"""Another import path of `zerogym.selfplay.samples`, which programs and pickles use."""

from zerogym.selfplay.samples import (
    AZR,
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
