import json

import pytest

import zerogym

ROWS = [{"ask": "What is 2 + 2?", "meta": {"answer": "4"}}, {"ask": "What is 2+2?", "meta": {"answer": "5"}}]
COLUMNS = {"question": "ask", "expected": "meta.answer"}


def test_rows_are_named_by_their_index():
    report = zerogym.audit(ROWS, columns=COLUMNS)
    [finding] = report.findings
    assert (report.ok, finding["kind"], finding["examples"][0]["where"]) == (False, "duplicate", "tasks[1]")
    assert "is also tasks[0]" in str(report)


def test_a_file_is_audited_and_a_missing_one_is_an_error(tmp_path):
    path = tmp_path / "tasks.jsonl"
    with pytest.raises(zerogym.GymError, match=r"tasks\.jsonl"):
        zerogym.audit(path)
    path.write_text(json.dumps(ROWS[0]))
    assert zerogym.audit(path, columns=COLUMNS, options={"answer_format": "tags"}).ok
