import asyncio
import dataclasses
import functools
import pickle
from typing import Literal

import cloudpickle
import pytest

import zerogym
from zerogym.tools import output_text


@zerogym.tool(cost=2)
def lookup(city: str, unit: Literal["km", "mi"] = "km") -> str:
    """Gives the distance to a city.

    Args:
        city: Its English name.
    """
    return f"{city}: 12 {unit}"


@dataclasses.dataclass
class Point:
    x: int
    y: int


class Atlas:
    size = 7

    @zerogym.tool
    async def page(self, number: int) -> int:
        return number % self.size


def test_a_definition_comes_from_the_signature_and_the_docstring():
    assert lookup.definition == {
        "name": "lookup",
        "description": "Gives the distance to a city.",
        "cost": 2,
        "parameters": {
            "type": "object",
            "additionalProperties": False,
            "required": ["city"],
            "properties": {
                "city": {"type": "string", "description": "Its English name."},
                "unit": {"type": "string", "enum": ["km", "mi"], "default": "km"},
            },
        },
    }


@pytest.mark.parametrize("pickler", [pickle, cloudpickle])
def test_a_tool_is_still_callable_and_pickles(pickler):
    copy, page = pickle.loads(pickler.dumps([lookup, Atlas().page]))
    assert copy("Oslo") == lookup("Oslo") == "Oslo: 12 km"
    assert copy.definition == lookup.definition
    assert asyncio.run(page(9)) == 2
    assert list(page.definition["parameters"]["properties"]) == ["number"]


def test_arguments_arrive_as_their_annotated_types_and_results_leave_as_json():
    def mirror(point: Point, /, json: bool = False, **others):
        return Point(point.y, point.x)

    assert output_text(zerogym.tool(mirror).run({"point": {"x": 1, "y": 2}})) == '{"x": 2, "y": 1}'
    assert "point.y: Field required" in zerogym.tool(mirror).run({"point": {"x": 1}})


def test_what_a_partial_binds_is_hidden_from_the_model():
    def fetch(page: int, key: str):
        return key

    assert "secret" not in str(zerogym.tool(functools.partial(fetch, key="secret")).definition)


def test_a_parameter_that_json_cannot_carry_is_refused_by_the_tools_name():
    def attach(loop: asyncio.AbstractEventLoop): ...

    with pytest.raises(TypeError, match="tool attach need types that JSON can carry"):
        _ = zerogym.tool(attach).definition
