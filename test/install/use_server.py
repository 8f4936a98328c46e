"""use_server.py NODE PROJECT: uses the npm package that is installed in PROJECT, on that Node."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import zerogym

node, project = map(Path, sys.argv[1:])
os.environ["PATH"] = f"{project}/node_modules/.bin:{node.parent}:{Path(sys.executable).parent}"


def run(*command, **settings):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **settings).stdout


with zerogym.launch(command="zerogym") as client:
    for path, sign in (("/", "app.js"), ("/app.js", "WebSocket"), ("/health", "healthy")):
        assert sign in urllib.request.urlopen(client.url + path).read().decode(), path

    tools = ["python_code_executor", "javascript_code_executor"]
    episode = client.env("selfevo", task={"question": "6 times 7?", "expected": "42"}, tools=tools).reset(0)
    for tool, code in zip(tools, ("print(6 * 7)", "console.log(6 * 7)"), strict=True):
        outcome = episode.step({"type": "use_tool", "tool": tool, "input": code})
        assert outcome.observation["tool_output"].strip() == "42", outcome.observation
    assert episode.step("<answer>42</answer>").solved
    Path("record.jsonl").write_text(json.dumps(episode.record()))

    script = f"""
        import {{ connect }} from "zerogym";
        import {{ checkEnvironment }} from "zerogym/envs";
        import {{ startServer }} from "zerogym/server";
        const client = connect({json.dumps(client.url)});
        console.log((await client.reset("azr")).spec.env, typeof checkEnvironment, typeof startServer);
        await client.close();
    """
    printed = run("node", "--input-type=module", "--eval", script, cwd=project)
    assert printed.split() == ["azr-v2", "function", "function"], printed

# Node's own share of the memory limit differs by release.
with zerogym.launch(command="zerogym", memory_bytes="128MiB", workers=1) as client:
    for mebibytes, fits in ((100, True), (400, False)):
        episode = client.env("selfevo", task={"question": "?", "expected": "1"}, tools=tools).reset(0)
        code = f"new Uint8Array({mebibytes} << 20).fill(1); console.log('filled')"
        outcome = episode.step({"type": "use_tool", "tool": tools[1], "input": code})
        assert (outcome.observation["tool_output"] == "filled") == fits, outcome.observation

assert "1 of 1 records confirmed" in run("zerogym", "replay", "record.jsonl")
assert "return" in run("zerogym", "run", "selfevo", "--seed", "1").lower()
assert "scripted" in run("zerogym", "bench", "--episodes", "3")
assert list(Path().rglob("*.html")), "bench wrote no report"
