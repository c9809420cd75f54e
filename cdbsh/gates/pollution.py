"""Degenerate repetition: a text that is one short run over and over."""

SHORTEST = 512
LONGEST_RUN = 200
FEWEST_REPEATS = 50

_RULING = " \t\r\n-=_*#~.+|:─━═│┼".encode()


def is_repetition(body: bytes) -> bool:
    """Whether all of `body`, but for a tenth at each end, repeats a run that is no ruled line or table row."""
    if len(body) < SHORTEST:
        return False
    margin = len(body) // 10
    again = body.find(body[margin : margin + LONGEST_RUN], margin + 1, margin + 2 * LONGEST_RUN)
    if again < 0:
        return False
    run, middle = body[margin:again], body[margin:-margin]
    is_layout = not run.strip(_RULING) or (b"\n" in run and run.count(b"|") > 1)
    return not is_layout and len(run) * FEWEST_REPEATS <= len(body) and middle.startswith(middle[len(run) :])
