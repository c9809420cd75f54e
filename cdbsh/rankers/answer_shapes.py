"""What a question's wording says of its answer: a hash, a number, an error, a reason."""

import re
from collections.abc import Callable
from typing import NamedTuple

from cdbsh.core.ranking import Question
from cdbsh.text.encoding import encode
from cdbsh.text.words import spaced


class Cue(NamedTuple):
    asked: str  # phrases of the question, parted by commas
    answer: bytes  # a pattern that a chunk with such an answer has


_CUES = (
    Cue(" hash , sha , which commit , what commit ", rb"[ \[`][0-9a-f]{7,40}\b"),
    Cue(" version,版本,バージョン", rb"\.(?<=\d.)\d"),
    Cue(" how long , how often , duration , timeout ,多久", rb"\d ?(?:ms|s|h|m)"),
    Cue(" how many , how much , count , number , value ,幾,几,多少", rb"[ =:(]\d++[^\t\xe2:]"),
    Cue(" percent, coverage ", rb"%(?<=\d.)"),
    Cue(" url , link , which pr , what pr , which issue ", rb"://|#\d"),
    Cue(
        " error, fail, broke, reject, complain, warn,錯誤,错误,失敗,失败,エラー",
        rb"rror|ERROR|ail(?:ed|ure)|FAIL|atal|xception|arning|panic|annot|nvalid|ndefined|nexpected",
    ),
    Cue(" why , cause , reason ,為什麼,为什么,根因,原因,なぜ", rb"(?:cause|ince|ssue|roblem|eason| bug| so)\b"),
)


def answer_shapes(question: Question) -> list[Callable[[bytes], object]]:
    asked = spaced(encode(question.text)).decode()
    return [re.compile(cue.answer).search for cue in _CUES if any(phrase in asked for phrase in cue.asked.split(","))]
