"""The allow-list for the reused worker: code that passes cannot reach state that outlives its run.

It keeps runs apart from each other. The kernel, not this list, protects the host.
"""

import ast
import builtins
import collections
import contextlib
import os
import string
from collections.abc import Callable, Collection

from ..determinism.builtin_types import replace_method
from .facts import Facts


def words(text: str) -> set[str]:
    return set(text.split())


_EXCEPTIONS = {
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
}
BUILTINS = _EXCEPTIONS | words("""
    abs all any ascii bin bool bytearray bytes callable chr complex dict divmod enumerate filter float
    format frozenset hex int isinstance issubclass iter len list map max min next object oct ord pow print
    range repr reversed round set slice sorted str sum tuple zip Ellipsis NotImplemented
""")

# Members, not whole modules: `typing` exports `sys`, and `functools.wraps` changes its argument.
MEMBERS = {
    "bisect": "bisect bisect_left bisect_right insort insort_left insort_right",
    "cmath": "phase polar rect infj",
    "collections": "Counter OrderedDict defaultdict deque",
    "copy": "copy deepcopy",
    "fractions": "Fraction",
    "functools": "cache cmp_to_key lru_cache partial reduce",
    "heapq": "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
    "itertools": """accumulate batched chain combinations combinations_with_replacement compress count cycle
        dropwhile filterfalse groupby islice pairwise permutations product repeat starmap takewhile tee
        zip_longest""",
    "math": """acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf exp
        exp2 expm1 fabs factorial floor fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf isnan isqrt
        lcm ldexp lgamma log log10 log1p log2 modf nan perm pi pow prod radians remainder sin sinh sqrt tan
        tanh tau trunc""",
    "operator": "add and_ eq floordiv ge gt itemgetter le lt mod mul ne neg not_ or_ pow sub truediv xor",
    "re": """A ASCII DOTALL I IGNORECASE M MULTILINE S VERBOSE X compile escape findall finditer fullmatch
        match search split sub subn""",
    "string": """ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits printable
        punctuation whitespace""",
    "typing": "Any Callable Dict FrozenSet Iterable Iterator List Optional Sequence Set Tuple Union",
}

_DATA_TYPES = (str, bytes, bytearray, int, float, complex, list, tuple, dict, set, frozenset, range)
_CONTAINERS = (collections.Counter, collections.OrderedDict, collections.deque)
ATTRIBUTES = {
    *(name for kind in _DATA_TYPES + _CONTAINERS for name in dir(kind) if not name.startswith("_")),
    *(name for names in MEMBERS.values() for name in names.split()),
    *words("args end from_iterable group groupdict groups limit_denominator span"),
}
FORMATTERS = {"format", "format_map"}
_FORBIDDEN_NAMES = {*vars(builtins), "__builtins__", "exit", "quit"} - BUILTINS - {"__name__", "type"}


def is_shareable(source: str, facts: Facts, also: Collection[str] = ()) -> bool:
    """`also` names more attributes, modules and builtins, whose state the caller renews for each run."""
    return (
        not (facts.intricate or facts.other)
        and facts.attributes.difference(also) <= ATTRIBUTES
        and facts.imports.difference(also) <= MEMBERS.keys()
        and _FORBIDDEN_NAMES.isdisjoint(facts.read.difference(also))
        and "__builtins__" not in facts.written
        and ((FORMATTERS.isdisjoint(facts.attributes) and "type" not in facts.read) or only_calls(source))
    )


def only_calls(source: str) -> bool:
    """Whether `type` and the formatters are called on the spot, so that nothing can tell their stand-ins."""
    nodes = list(ast.walk(ast.parse(source)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return all(
        node in called
        for node in nodes
        if (isinstance(node, ast.Name) and node.id == "type")
        or (isinstance(node, ast.Attribute) and node.attr in FORMATTERS)
    )


def has_plain_fields(template: object) -> bool:
    """A field such as `{0.__class__}` reads attributes. Formatting stops where a template is malformed."""
    if not isinstance(template, str):
        return False
    with contextlib.suppress(ValueError):
        for _, field, spec, _ in string.Formatter().parse(template):
            if "." in (field or "") or (spec and not has_plain_fields(spec)):
                return False
    return True


def check_formatters() -> None:
    """In the reused worker, a template that reads attributes sends its job to a fork."""

    def checked(real: Callable[..., str]) -> Callable[..., str]:
        def formatter(*arguments: object, **keywords: object) -> str:
            if not (arguments and has_plain_fields(arguments[0])):
                os._exit(0)
            return real(*arguments, **keywords)

        return formatter

    for name in FORMATTERS:
        replace_method(str, name, checked(getattr(str, name)))


def type_of(*arguments: object, **keywords: object) -> type:
    """Stands for `type` in the reused worker. A use that could make a class sends the job to a fork."""
    if keywords or len(arguments) != 1 or issubclass(type(arguments[0]), type):
        os._exit(0)
    return type(arguments[0])
