"""Writes the built server's environment names to the file from which Gymnasium's ids are registered."""

import tempfile
from pathlib import Path

import zerogym
from zerogym.client.env_names import full_name

TARGET = Path(__file__).parents[1] / "src/zerogym/gymnasium/built_in.txt"


def main() -> None:
    with tempfile.TemporaryDirectory() as data, zerogym.launch(data=data, workers=1) as client:
        names = sorted(map(full_name, client.environments()))
    TARGET.write_text("".join(f"{name}\n" for name in names), encoding="utf-8")


if __name__ == "__main__":
    main()
