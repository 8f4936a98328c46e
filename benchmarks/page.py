"""How soon the web page's Runs view opens on a large store, in Chromium."""

import asyncio
import json
import subprocess
from collections.abc import Iterator

from benchmarks import runs, servers
from benchmarks.rows import Goal, Row


def page(rounds: int, records: int = runs.RECORDS) -> Iterator[Row]:
    with servers.ours() as (client, server):
        asyncio.run(runs.fill(client.aio(), records // (runs.RUNS * runs.STEP_GROUPS * runs.GROUP_SIZE)))
        command = ["test/web/chromium.sh", "node", "benchmarks/page.mjs", server.url, str(rounds)]
        output = subprocess.check_output(command, cwd=servers.ROOT, text=True)
    seconds = json.loads(output.splitlines()[-1])
    yield Row(
        f"The Runs view opens, with {records:,} records, s", seconds, goal=Goal("at most", 2, on="ours")
    )
