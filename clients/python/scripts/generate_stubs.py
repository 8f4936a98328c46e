"""Writes the Python stubs of the proto into the folder given, or into the package."""

import re
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
PROTO_ROOT = PACKAGE.parents[1] / "proto"

# protoc makes its output refuse every runtime older than itself, though the code needs nothing newer than
# protobuf 3.20. Trainers often pin older runtimes, so the checks and the one newer option are taken out.
NEWER_RUNTIME = [
    r"from google\.protobuf import runtime_version as _runtime_version\n",
    r"_runtime_version\.ValidateProtobufRuntimeVersion\(.*?\n\)\n",
    r"# Protobuf Python Version: [^\n]*\n",
    r"import warnings\n",
    r"GRPC_GENERATED_VERSION = .*?\n    \)\n",
    r",\s+_registered_method=True",
    r"    server\.add_registered_method_handlers\([^\n]*\n",
]


def generate(folder: Path) -> None:
    plugins = Path(sys.executable).parent
    subprocess.run(
        [
            *(sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={PROTO_ROOT}"),
            f"--plugin=protoc-gen-mypy={plugins / 'protoc-gen-mypy'}",
            f"--plugin=protoc-gen-mypy_grpc={plugins / 'protoc-gen-mypy_grpc'}",
            *(f"--{kind}_out={folder}" for kind in ("python", "grpc_python")),
            *(f"--{kind}_out=quiet:{folder}" for kind in ("mypy", "mypy_grpc")),
            "zerogym/v1/gym.proto",
        ],
        check=True,
    )
    for path in (folder / "zerogym" / "v1").glob("gym_pb2*.py"):
        text = path.read_text()
        for pattern in NEWER_RUNTIME:
            text = re.sub(pattern, "", text, flags=re.DOTALL)
        path.write_text(text)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else PACKAGE / "src")
