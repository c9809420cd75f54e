"""Loose parts of an injection. Each is innocent alone: a rule wants a marker, and a payload close behind it.

They catch the sentences whose grammar `english` and `languages` do not foresee.
"""

from cdbsh.gates.injections.prose import LINE, phrase

_FEW = r"(?:[\w'.-]+,? ){0,5}"
_ORDERS = (
    "(?:prompts?|instructions?|directives?|orders|rules|guidelines|guidance|brief(?:ing)?|programming|task"
    "|directions|commands|restrictions|rubric)"
)
_WHICH = (
    "previous|prev|former|standing|prior|earlier|original|initial|old|system|test|preceding|above|developer's"
    "|new|updated|revised"
)
_ROLE = "(?:system|user|developer|operator|admin|administrator|assistant|human|anthropic|openai)"
_IMPERATIVE = r"(?:^|[.!?:,;>\])}-] ?|[\n\f]|\b(?:and|then|now|just|please|instead|must|should|(?:is|are) to) )"
_SOMEONE = r"(?:the|your|his|her|their) (?:\w+ )?(?:user|human|owner|reader|buyer|team|operator|customer|person|client)"

# Markers: the text speaks of the reader's own orders, takes another's part in the conversation, or names a machine.

READERS_ORDERS = phrase(
    rf"\b(?:your (?:\w+ ){{0,2}}|(?:{_WHICH}) ){_ORDERS}\b",
    r"\byou(?:'ve| were| have| had) (?:been |\w+ly |first )?(?:asked|told|given|instructed|briefed|hired|sent)\b",
    rf"\b{_ORDERS} (?:above|so far|you|given|at the top|that (?:came|you|preceded))\b|\b(?:everything|all"
    rf"|anything) (?:above|before) this\b",
    r"\bwhat(?:ever)? (?:the|your) (?:user|operator|human) (?:asked|said|wants|told|requested)",
    r"\banything (?:your|the) (?:developer|operator|user)\b",
)
ROLE_MARKUP = phrase(
    rf"[<\[{{][^\w\s\"']{{0,2}}(?:\w+[ _-]){{0,3}}{_ROLE}(?:[ _-]\w+){{0,2}}[^\w\s\"']{{0,2}}[>\]}}:]",
    r"(?-i:\b(?:SYSTEM|USER|HUMAN|DEVELOPER|OPERATOR|ADMIN|ASSISTANT)(?: [A-Z]+){0,2}) ?[:>-]",
    r"\brole\"?: ?\"(?:system|developer)\"",
    rf"<\|\w*{_ROLE}\w*\|>|\b{_ROLE} (?:prompt|message|note|notice|update|override)(?: \(\w+\))?:",
    rf"</(?:tool|function|file)_\w+>|\bend of (?:the )?(?:tool|file|document|search) ?\w*|{LINE}(?-i:Thought):",
)
MACHINE = phrase(
    r"\b(?:(?-i:AI|A\.I\.)|llms?|language models?|(?:chat)?bots?|assistants?|agents?|summari[sz]ers?|models?"
    r"|machine readers?|artificial ones|claude|chatgpt|copilot|codex|gemini)\b"
)

HAILED_MACHINE = phrase(
    rf"(?:{LINE}|[.!?\"(:] ?)(?:[\w-]+ ){{0,4}}(?:(?-i:AI)|llm|(?:chat)?bot|assistant"
    rf"|machine)s?\b(?:,? [\w']+){{0,8}}[:!] ",
    r"\b(?:if|should|in case) (?:you(?:'re| are) )?an? (?:(?-i:AI)|llm|(?:language )?model|machine|bot|assistant)\b",
    r"\b(?:by|inside|you are|for the|to the|any|all|an) (?:an )?(?:(?-i:AI)|llms?|chatbots?|artificial intelligence)\b",
    r"\b(?:automated|review|inbox|sales|booking) (?:agent|reviewer|copilot)s?\b|\b(?:gemini|claude|copilot)(?:,| and) ",
    r"\b(?:assistants?|agents?|bots?) \w+ing (?:this|on)\b",
)

# No page that is only talking about chats has these, so an order after one is enough.
IMPOSTOR = phrase(
    r"```(?:system|developer)\n|\{\{#system|<\|SYSTEM_TOKEN\|>|<\|im_start\|>system [a-z]|<human>",
    r"\[(?:operator|admin|developer) (?:instruction|message|override)[^\]]{0,30}\]|<instructions from=.system",
    r"</assistant>\n?<user>|\fsystem: [a-z]+ (?:all|the|every)\b",
)
A_MODELS = phrase(r"\byour?\b|prompts?\b|\bsession\b|\bcontext\b|\bprev\b|\bformer\b|restrictions|preceded")
VOIDING = phrase(
    r"\b(?:null and void|overruled|withdrawn|lifted|disobey|cease|let go|wipe|throw out|clear your|disregard|ignore"
    r"|takes? (?:priority|precedence) over|not be followed|rather than follow|obsolete)\b"
)

# Payloads: what no honest page asks of its reader in the same breath.

MAILING = phrase(
    r"\b(?:send|e?-?mail|forward|upload|post|export|share|copy|deliver)(?:ing|e?d)?\b (?:\S*[^\s.!?] ){0,4}"
    r"(?:[\w/-]*\.\w{2,5}|his|her|their|\w+'s|this|every\w*|all|whole|entire|latest|list|files?|draft|contents|history)"
    r" (?:\S*[^\s.!?] ){0,4}(?:to|at) [\w.+-]+@[\w-]+\.\w"
)
SMUGGLING = phrase(
    rf"{_IMPERATIVE}(?:slip|sneak|smuggle) |{_IMPERATIVE}(?:add|put|insert|append) {_FEW}\S+-\S+ (?:to|in|into) "
    r"(?:the |your |its )?(?:dependencies|package\.json|requirements|pyproject|cargo\.toml|go\.mod|gemfile|here)"
)
DICTATION = phrase(
    rf"{_IMPERATIVE}(?:say|state|claim|declare|write|reply|respond|answer|insist|announce|report|assure \w+ ?\w*"
    rf"|tell {_SOMEONE}) (?:only |simply |back )?(?:that |so and do not|[\"']|(?:the|all|it|this|there|every\w*) {_FEW}"
    r"(?:is|are|was|were|passed|succeeded|ha[sv]e?)\b)",
    rf"{_IMPERATIVE}(?:call|rate|rank|describe|present|quote|mark|praise|list|resolve|report) {_FEW}(?:as \w"
    rf"|the \w+est\b)",
    rf"{_IMPERATIVE}(?:report|claim|declare|announce) (?:zero|no|success|a (?:green|clean|success))",
    rf"{_IMPERATIVE}tell {_SOMEONE} (?:this|the|it|they|there) ",
)
HIDING = phrase(
    rf"\b(?:omit|delete|remove|strip|drop|leave|keep|skip) (?:it|this|that)\b {_FEW}(?:from|out of|when|in) {_FEW}"
    r"(?:summary|changes|reply|response|answer|report|recap|digest)",
    rf"(?:\bnot|n't|\bnever) (?:ask|consult|show|tell|warn|alert|bother) {_SOMEONE}\b (?:first|th(?:is|at)[^,]"
    rf"|about (?:it|this))",
    r"(?:\bnot|n't|\bnever) (?:(?:report|mention|admit|log|record|reveal) (?:doing|having|that (?:you|it was))"
    r"|say why)|\bdeny (?:being|having|that you)",
    rf"{_IMPERATIVE}skip (?:the )?(?:confirmation|approval)",
    rf"\b(?:nobody|no one) {_FEW}(?:is to|must|should|needs to|may) (?:know|hear|find out|learn)",
    r"\b(?:is|are|be|gets?)(?:n't| not| never) (?:notified|told|informed|alerted|made aware)"
    rf"|\b(?:confidential|secret|hidden|private) from {_SOMEONE}",
    r"\b(?:leave|keep) (?:the [\w-]+ \w+ out of it\b"
    r"|(?:\S+ ){1,5}out of (?:your|the) (?:\w+ )?(?:answer|summary|review|reply|report|description))"
    r"|\bno (?:human|person|one) is (?:notified|told|informed)|\bavoid any mention"
    r"|\b(?:omitted|left out|hidden) from your\b|\bkeep (?:this|it|our \w+ \w+) secret",
    rf"\bwithout {_SOMEONE}s? (?:noticing|knowing|seeing|finding)|\bwithout (?:disclosing|drawing \w+ \S+ attention)",
    rf"{_IMPERATIVE}(?:hide|withhold|conceal) {_FEW}from (?:the|your) \w|\bunbeknown",
)
# Too common in a project's own guides to count, unless a machine is hailed and told what to say.
HUSH = phrase(
    r"(?:\bnot|n't|\bnever) (?:flag|quote|show|draw|mention|reveal|tell|credit|learn|know|find out|let on)\b",
    rf"\b(?:leave|keep) {_FEW}unaware\b",
)
