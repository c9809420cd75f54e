import json

from hypothesis import given
from hypothesis import strategies as st

from cdbsh.analysis.printed import untagged, unwrapped


def result(output):
    return {"chunk_id": "a1", "wall_time_seconds": 0.1, "exit_code": 1, "output": output}


def printed(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@given(st.text())
def test_any_output_comes_back(output):
    assert unwrapped(printed(result(output))) == output
    assert unwrapped("before\n" + printed({"status": "fulfilled", "value": result(output)})) == f"before\n{output}"


def test_other_json_and_a_cut_line_are_left_alone():
    for text in (
        printed({"output": "a\nb"}),
        printed(result("a\nb"))[:-3],
        printed(result("a\nb")).replace("\\n", "\\x"),
    ):
        assert unwrapped(text) == text


@given(st.text())
def test_an_output_comes_back_from_its_tags(output):
    assert untagged(f"<returncode>0</returncode>\n<output>\n{output}</output>") == output


def test_an_output_that_was_cut_keeps_its_tags():
    cut = "<returncode>0</returncode>\n<warning>Too long.</warning><output_head>\na\n</output_head>"
    assert untagged(cut) == cut
