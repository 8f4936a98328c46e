"""Python functions as tools that a model can call."""

from __future__ import annotations

import functools
import inspect
import json
import math
import operator
import sys
import typing
from collections.abc import Callable, Mapping
from typing import Any, Generic, ParamSpec, TypeVar, overload

P = ParamSpec("P")
R = TypeVar("R")

DEFAULT_COST = 1
_SPREAD = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Tool(Generic[P, R]):
    """A function, still callable, with the name, description and price that a model is shown."""

    function: Callable[P, R]
    _description: str | None

    def __init__(
        self,
        function: Callable[P, R],
        cost: float = DEFAULT_COST,
        name: str | None = None,
        description: str | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"a tool is a function, not {function!r}; give a price as @zerogym.tool(cost=2)")
        if not (math.isfinite(cost) and cost >= 0):
            raise ValueError(f"a tool's cost is a number from 0, not {cost!r}")
        if isinstance(function, Tool):
            name, description = name or function.name, description or function._description
            function = function.function
        self._source: Any = function.func if isinstance(function, functools.partial) else function
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.cost = cost
        self.name: str = name or str(getattr(self._source, "__name__", type(function).__name__))
        self._description = description
        if self.name == "<lambda>":
            raise ValueError('a lambda has no name to call it by: use zerogym.tool(fn, name="...")')

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Tool[..., R]:
        """A decorated method is a tool of each instance, without `self` among its parameters."""
        if instance is None or not inspect.isfunction(self.function):
            return self
        return Tool(self.function.__get__(instance, owner), self.cost, self.name, self._description)

    def __repr__(self) -> str:
        return f"<zerogym tool {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        function: Any = self.function
        if inspect.ismethod(function) and isinstance(_holder(function.__func__), Tool):
            return getattr, (function.__self__, function.__name__)
        # Pickle finds a function by its name, and a decorator has put the tool there.
        if isinstance(_holder(function), Tool):
            function.__qualname__ += ".function"
        return Tool, (function, self.cost, self.name, self._description)

    @property
    def description(self) -> str:
        return str(self.definition["description"])

    @property
    def parameters(self) -> dict[str, Any]:
        """A JSON Schema of an object, with a property for each parameter."""
        return dict(self.definition["parameters"])

    @functools.cached_property
    def definition(self) -> dict[str, Any]:
        """`name`, `description`, `cost` and `parameters`, as the option `tools` takes them."""
        import docstring_parser

        parsed = docstring_parser.parse(inspect.getdoc(self._source) or "")
        meanings = {each.arg_name: each.description for each in parsed.params if each.description}
        schema = self._arguments.model_json_schema(schema_generator=_untitled())
        del schema["title"]
        for key, field in schema["properties"].items():
            if key in meanings:
                field.setdefault("description", meanings[key])
        description = self._description or (parsed.description or "").strip() or self.name
        return {"name": self.name, "description": description, "cost": self.cost, "parameters": schema}

    def run(self, arguments: Mapping[str, Any]) -> Any:
        """Plays a model's call. Gives the function's result, awaitable if it is async, for `output_text`.

        Arguments that do not fit are the model's fault, so they give a text that says so.
        """
        import pydantic

        try:
            checked = self._arguments.model_validate(arguments)
        except pydantic.ValidationError as error:
            faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
            return f"The arguments of {self.name} do not fit. {'; '.join(faults)}"
        function: Callable[..., Any] = self.function
        placed, named = [], {}
        for field, parameter in self._parameters.items():
            if parameter.kind is parameter.POSITIONAL_ONLY:
                placed.append(getattr(checked, field))
            elif field in checked.model_fields_set or isinstance(
                parameter.default, pydantic.fields.FieldInfo
            ):
                named[parameter.name] = getattr(checked, field)
        return function(*placed, **named)

    @functools.cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        """What the model fills in, under names that cannot clash with pydantic's own."""
        # What a partial has bound, such as a key, is neither shown to the model nor open to it.
        bound = getattr(self.function, "keywords", {})
        listed = inspect.signature(self.function).parameters.values()
        free = [each for each in listed if each.kind not in _SPREAD and each.name not in bound]
        return {f"argument_{place}": each for place, each in enumerate(free)}

    @functools.cached_property
    def _arguments(self) -> Any:
        # pydantic is slow to import, and most programs define no tool.
        import pydantic

        try:
            annotated = self._source if inspect.isroutine(self._source) else self._source.__call__
            hints = typing.get_type_hints(annotated, include_extras=True)
            fields: dict[str, Any] = {}
            for field, each in self._parameters.items():
                hint = typing.Annotated[hints.get(each.name, Any), pydantic.Field(alias=each.name)]  # type: ignore[valid-type]
                fields[field] = (hint, ... if each.default is each.empty else each.default)
            return pydantic.create_model("Arguments", __config__={"extra": "forbid"}, **fields)
        except (NameError, pydantic.PydanticUserError) as error:
            cause = str(error).split(". ")[0]
            raise TypeError(
                f"the parameters of tool {self.name} need types that JSON can carry, such as str or "
                f"list[int]: {cause}"
            ) from error


@overload
def tool(
    function: Callable[P, R], /, *, cost: float = ..., name: str | None = ..., description: str | None = ...
) -> Tool[P, R]: ...
@overload
def tool(
    *, cost: float = ..., name: str | None = ..., description: str | None = ...
) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    cost: float = DEFAULT_COST,
    name: str | None = None,
    description: str | None = None,
) -> Any:
    """Makes a tool of a plain or async function: `@zerogym.tool`, or `@zerogym.tool(cost=2)`.

    The model is shown the function's name, its docstring, and its parameters with their types. Each call
    takes `cost` from the episode's budget.
    """
    if function is None:
        return functools.partial(Tool, cost=cost, name=name, description=description)
    return Tool(function, cost, name, description)


def output_text(result: Any) -> str:
    """What the model reads of a tool's result: text as it is, and anything else as JSON."""
    if not isinstance(result, str):
        import pydantic_core

        plain = pydantic_core.to_jsonable_python(result, fallback=_plain)
        result = json.dumps(plain, ensure_ascii=False)
    return str(result)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _holder(function: Any) -> Any:
    """What the function's module has under the function's name."""
    try:
        return operator.attrgetter(function.__qualname__)(sys.modules[function.__module__])
    except (AttributeError, KeyError):
        return None


def _untitled() -> type:
    """A title only repeats a parameter's name, and costs the model tokens."""
    from pydantic.json_schema import GenerateJsonSchema

    class Untitled(GenerateJsonSchema):
        def field_title_should_be_set(self, schema: Any) -> bool:
            return False

    return Untitled
