import json

from tests.readers.reading import write
from tests.sessions import Transcript

USED = {"input_tokens": 5, "output_tokens": 80}
MESSAGE = {"id": "m1", "model": "m", "content": "Done.", "usage": USED | {"output_tokens": 1}}
BY_MODEL = {"m": {"inputTokens": 5, "outputTokens": 80, "costUSD": 0.5}}
STREAM = [
    {"type": "assistant", "session_id": "s1", "message": MESSAGE},
    {
        "type": "result",
        "session_id": "s1",
        "num_turns": 1,
        "usage": USED,
        "total_cost_usd": 0.5,
        "modelUsage": BY_MODEL,
    },
]


def test_a_streams_recorded_dollars_cover_all_its_tokens(attach):
    debugger = attach("\n".join(map(json.dumps, STREAM)).encode())
    assert debugger.ask("cost")["usd"] == 0.5
    assert "unpriced" not in debugger.screen("info")


def test_a_stream_adds_nothing_to_its_sessions_own_file(cdbsh, tmp_path):
    session = Transcript()
    session.reply("Done.", id="m1", model="m", usage=USED)
    for name, records in (("stream", STREAM), ("s1", session.records)):
        cdbsh("sync", write(tmp_path / f"logs/{name}.jsonl", *records))
        assert [model["output"] for model in cdbsh("cost", "--json").answers[0]["models"]] == [80]
