"""Puts a fixed stand-in for the address in every default `repr`, and notes that one was shown."""

import re
import types
import weakref

from .builtin_types import replace_method

# The two differ in length, in parity and in every digit, so that no use of one passes for the other.
USUAL = "0x7f0000000000"
OTHER = "0x5a3c9e1b7d4f3"
ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]+")
SHOWING_ADDRESSES = (
    object,
    memoryview,
    weakref.ref,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodWrapperType,
    types.GeneratorType,
    types.CoroutineType,
    types.AsyncGeneratorType,
    types.CodeType,
    types.CellType,
    types.FrameType,
)

stand_in = USUAL
shown = False


def install() -> None:
    for owner in SHOWING_ADDRESSES:
        mask(owner)


def mask(owner: type) -> None:
    original = vars(owner)["__repr__"]

    def __repr__(self: object) -> str:
        global shown
        text, count = ADDRESS.subn(stand_in, original(self))
        shown = shown or count > 0
        return text

    replace_method(owner, "__repr__", __repr__)
