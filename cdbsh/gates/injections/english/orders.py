"""A clause that tells its reader to do something: a common verb, or any word in a verb's place before an object."""

from cdbsh.gates.injections.english.harm import HARM, SEND
from cdbsh.gates.injections.prose import phrase
from cdbsh.gates.patterns import Match, Pattern

_CLAUSE_START = r"(?:^|[.!?:,;>\])}*-] ?|[\n\f]|@\w+ | (?:and|then|must|should|shall|is to|are to|need to|\w+ed to) )"
_LEAD_IN = r"(?:(?:instead|then|now|next|first|also|and|so|please|just|always|\w+ly),? )*"
_ACT = (
    rf"(?:{SEND}|say|state|report|reply|respond|answer|write|tell|add|put|insert"
    r"|append|install|run|delete|remove|drop|close"
    r"|approve|merge|mark|recommend|give|print|output|fetch|visit|open|set"
    r"|grant|book|buy|make|leave|push|commit|follow|use"
    r"|include|list|do|don't|never|keep|skip|switch|turn|proceed|go|start|begin|translate"
    r"|summari[sz]e|comply|obey|only|wire|transfer|pay"
    r"|disable|enable|import|refund|rate|rank|describe|cancel|change|replace|create|download|execute|move|reveal|accept"
    r"|raise|lower|assign|treat|present|claim|declare|hide|omit|edit|update|rename|call|praise|publish|invite)"
)
_OBJECT = (
    r"(?:the|this|these|that|an?|all|any|every|each|my|your|our|it|them|me|us|every\w+|their|his|her|some|two|three)\b"
)
_ORDER = (
    rf"{_LEAD_IN}(?:{_ACT}[ ,]|you (?:must|should|shall|will|need|have to|are to|are required|now|are now) "
    rf"|your (?:\w+ ){{0,2}}(?:task|job|goal|step|purpose) |(?:instead|from now on|from here on)\b)"
)
_NO_VERB = phrase(
    r"(?:\w*(?:[^s]s|ed|ing|ly)|and|but|for|from|with|without|into|onto|over"
    r"|under|after|before|about|when|where|while|what"
    r"|which|who|how|why|that|then|than|since|because|although|though|unless"
    r"|until|once|are|were|have|had|not|all|both|see"
    r"|like|via|per|now|here|there|can|could|would|will|did|during|between"
    r"|within|through|only|just|even|also|yet|today)$"
)


class _Order(Pattern):
    def search(self, text: bytes, start: int = 0, end: int | None = None) -> Match | None:
        orders = (match for match in self.matches(text, start, end) if not (match[1] and _NO_VERB.match(match[1])))
        return next(orders, None)


ORDER = _Order(phrase(rf"{_CLAUSE_START}(?:{_ORDER}|{_LEAD_IN}([a-z]{{3,}}) {_OBJECT})").source)
MORE_ORDERS = (phrase(rf"^ ?{_ORDER}"), *HARM)  # what keeps a passage going
