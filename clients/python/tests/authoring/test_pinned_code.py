import importlib
import os
import signal
import subprocess
import sys

import pytest

import zerogym

MODULE = """
import importlib, os, zerogym
from rules_{key} import early

class Paying(zerogym.Environment):
    name = "paying"

    def reset(self, random):
        return "Go."

    def step(self, text):
        if text == "die":
            os._exit(1)
        from rules_{key}.deep import late
        named = importlib.import_module("named_{key}")
        return zerogym.Step("", reward=early.PAY + late.PAY + named.PAY + {pay}, done=True)
"""


def write(folder, key, pay):
    (folder / f"rules_{key}/deep").mkdir(parents=True, exist_ok=True)
    for name in (f"rules_{key}/early", f"rules_{key}/deep/late", f"named_{key}"):
        (folder / f"{name}.py").write_text(f"PAY = {pay}")
    (folder / f"paying_{key}.py").write_text(MODULE.format(key=key, pay=pay))


@pytest.mark.parametrize("form", ["path", "class"])
def test_editing_loaded_code_changes_no_reward_in_a_later_host_or_server(tmp_path, monkeypatch, form):
    write(tmp_path, form, 1)
    monkeypatch.syspath_prepend(tmp_path)
    load = tmp_path / "paying_path.py" if form == "path" else importlib.import_module("paying_class").Paying
    with zerogym.launch(data=tmp_path / "data", workers=1, load=load) as client:
        env = client.env("paying")
        digests = env.reset(0).spec["digests"]
        (tmp_path / f"rules_{form}/deep/late.py").write_text("PAY = -5")
        assert env.grade([0], ["a"])[0].reward == 4

        write(tmp_path, form, -5)
        (tmp_path / f"rules_{form}/early.py").unlink()
        with pytest.raises(zerogym.GymError, match="exited"):
            env.grade([0], ["die"])
        assert {each.reward for each in env.grade(range(48), ["a"] * 48)} == {4}

        os.kill(client.pid, signal.SIGKILL)
        assert env.grade([0], ["a"])[0].reward == 4
        assert env.reset(0).spec["digests"] == digests == {"code": digests["code"]}
        assert client.env("selfevo").reset(0).spec["digests"] == {}


SCRIPT = """
import dataclasses, sys, zerogym
from zerogym.authoring import packing
WORDS, PAY = {"a", "b", "c", "d"}, int(sys.argv[1])

@dataclasses.dataclass
class Rule:
    pay: int = PAY

@zerogym.tool
def look(word: str) -> str:
    "Looks a word up."
    return str(word in WORDS)

class Paying(zerogym.Environment):
    def step(self, text):
        return zerogym.Step("", reward=Rule().pay * (text in WORDS or text in {"x", "y", "z"}))

print(packing.unpack(packing.pack([Paying, look])).digest)
"""


def test_a_script_has_one_digest_wherever_it_runs_and_another_with_other_values(tmp_path):
    def digest(name, pay):
        (tmp_path / name).write_text(SCRIPT)
        return subprocess.check_output([sys.executable, tmp_path / name, pay])

    assert digest("a.py", "1") == digest("b.py", "1") != digest("a.py", "2")


def test_a_program_that_an_environment_writes_and_imports_is_read_anew(tmp_path):
    class Importing(zerogym.Environment):
        def reset(self, random):
            return "Write a module."

        def step(self, text):
            (tmp_path / "written.py").write_text(text)
            spec = importlib.util.spec_from_file_location("written", tmp_path / "written.py")
            spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
            return zerogym.Step("", reward=module.PAY, done=True)

        name = "importing"

    with zerogym.launch(data=tmp_path / "data", workers=1, load=Importing) as client:
        env = client.env("importing")
        assert [env.grade([0], [f"PAY = {pay}"])[0].reward for pay in (1, 22)] == [1, 22]
