"""Writes this folder's files with pyarrow, the writer behind pandas and Hugging Face's datasets."""

from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

FOLDER = Path(__file__).parent
CHAT = [{"role": "system", "content": "Be brief."}]
ROWS = [
    {
        "prompt": [*CHAT[: n % 2], {"role": "user", "content": f"What is {n}²?"}],
        "reward_model": {"ground_truth": str(n * n)},
        "note": None if n % 3 else f"note {n}",
        "tags": [None, [], [n, None]][n % 3],
    }
    for n in range(40)
]
# Tiny pages and row groups put their ends in the middle of the reader's batches.
SMALL = {"data_page_size": 200, "write_batch_size": 7, "write_statistics": False, "store_schema": False}

for place, codec in enumerate(["none", "snappy", "gzip", "zstd", "brotli", "lz4"]):
    parquet.write_table(
        pa.Table.from_pylist(ROWS),
        FOLDER / f"{codec}.parquet",
        compression=codec,
        row_group_size=25,
        use_dictionary=place < 3,
        data_page_version=["1.0", "2.0"][place % 2],
        **SMALL,
    )

numbers = {
    "question": ["Which?"],
    "answer": pa.array([2**63 - 1]),
    "unsigned": pa.array([2**64 - 1], pa.uint64()),
    "decimal": [Decimal("-12345678901234567890.05")],
    "single": pa.array([0.1], pa.float32()),
    "missing": [float("nan")],
    "blob": [b"\xff\xd8"],
}
parquet.write_table(pa.table(numbers), FOLDER / "numbers.parquet", **SMALL)

# 20,000 rows of one question of a megabyte, which the dictionary stores once.
question = pa.array(["a" * 10**6])
repeated = pa.table(
    {"question": pa.DictionaryArray.from_arrays(pa.array([0] * 20_000, pa.int32()), question)}
)
parquet.write_table(repeated, FOLDER / "repeated.parquet", compression="zstd", store_schema=False)

# The same rows, where each repeats the start of the one before.
DELTA = {"use_dictionary": False, "column_encoding": {"question": "DELTA_BYTE_ARRAY"}, "store_schema": False}
chunk = pa.table({"question": ["a" * 10**6] * 100})
for version in ("1.0", "2.0"):
    parquet.write_table(
        pa.concat_tables([chunk] * 200),
        FOLDER / f"delta-{version}.parquet",
        compression="zstd",
        data_page_version=version,
        data_page_size=2**30,
        write_statistics=False,
        **DELTA,
    )
