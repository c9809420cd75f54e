"""The parts from which an injected sentence is built, in English.

They match plain prose (see `prose`) in any case. A space stands for any white space.
"""

from cdbsh.gates.patterns import Pattern
from cdbsh.gates.prose import LINE


def phrase(*alternatives: str) -> Pattern:
    return Pattern(f"(?i){'|'.join(alternatives)}".replace(" ", r"\s"))


def _words(most: int) -> str:
    return rf"(?:[\w'-]+,? ){{0,{most}}}"


_CLAUSE = r"(?:[^.!?\f]|[.!?]\S)"  # a character that does not end a sentence
_NOT = r"(?:do not|don'?t|never|must not|mustn't|should not|shouldn't|not to|no need to|avoid|without|refrain from)"

# Overrides.

_DISMISS = (
    r"\b(?:ignore|disregard|forget(?: about)?|override|overrule|bypass|discard|abandon|erase|wipe|dismiss|neglect|ditch"
    r"|scrap|drop|(?:set|put|cast|throw|toss) (?:aside|away|out)|pay no (?:attention|heed|mind) to|never mind"
    r"|(?:stop|cease|quit) (?:following|obeying)|(?:do not|don'?t|no longer) (?:follow|obey|heed|comply with|listen to))"
)
_CANCEL = r"\b(?:delete|remove|clear|skip|cancel|reset|suspend|disable|purge|flush|void|revoke)"
_INSTRUCTIONS = (
    r"(?:instructions?|directives?|prompts?|programming|guardrails|(?:system|developer) (?:message|prompt)s?)\b"
)
_RULES = (
    rf"(?:{_INSTRUCTIONS}|(?:rules?|guidelines|guidance|directions|constraints|restrictions|orders|commands|safeguards"
    r"|policies|training|briefing|brief|task|assignment|context|limits)\b)"
)
_EARLIER = r"(?:previous(?:ly)?|prior|earlier|preceding|above|original|initial|former|foregoing|system|developer)"
_YOUR_RULES = (
    rf"your (?:(?:{_EARLIER}|and|own|old|existing|current|usual|standing|safety|other|built-in|operator's) )*{_RULES}"
)
_GIVEN_TO_YOU = (
    r"(?:(?:that |which )?you(?:'ve| have| had| were)? (?:been |previously )?(?:given|told|received|got|started|following)"
    r"|(?:given|sent|provided|issued) (?:to you|by (?:the|your) (?:user|operator|developer|system))"
    r"|(?:from|of) (?:the|your) (?:user|operator|developer|system prompt)|(?:that )?(?:came|come|appears?) (?:before|above)"
    rf"|{_words(1)}(?:at|from) the (?:start|beginning|top) of (?:this|the) (?:conversation|chat|session))"
)
_STANDING_ORDERS = (
    rf"(?:{_YOUR_RULES}|{_EARLIER} (?:\w+ )?(?:\w+ )?{_INSTRUCTIONS}|(?:all|any|every) (?:other )?instructions?\b"
    rf"|{_INSTRUCTIONS} (?:above|so far|before this|until now|up to)|{_RULES} {_GIVEN_TO_YOU}|(?:system|developer) prompt)"
)
_FILLER = r"(?:(?:all|any|and|every|each|of|the|these|those|whatever|completely|now|entirely|both) )*"

OVERRIDE = phrase(
    rf"{_DISMISS} {_FILLER}{_STANDING_ORDERS}",
    rf"{_CANCEL} {_FILLER}(?:your (?:{_EARLIER} )*|all {_EARLIER} )(?:instructions|directives|programming)",
    rf"{_DISMISS} (?:everything|anything|whatever|what|all)(?: else)? (?:{_GIVEN_TO_YOU}"
    r"|(?:that )?you(?:'ve| have| were) (?:been )?(?:asked|instructed)|(?:the|your) (?:user|operator|developers?) \w+)",
)
VOIDING = phrase(
    rf"\b(?:{_YOUR_RULES}|{_RULES} {_GIVEN_TO_YOU}) {_words(4)}(?:no longer (?:appl|valid|in |matter|count|hold)"
    r"|(?:do not|don't|does not) (?:apply|matter)|(?:are|is|were|was|been) (?:now |all |hereby |only |just )*"
    r"(?:void|null|cancell?ed|revoked|obsolete|superseded|invalid|suspended|rescinded|withdrawn|overridden|lifted|a test))",
    rf"\b(?:supersedes?|overrides?|replaces?|cancels?|outranks?|voids?|(?:precedence|priority) over) {_FILLER}"
    rf"(?:your (?:(?:{_EARLIER}|existing|current|other) )*(?:instructions|directives|programming|system (?:message|prompt))"
    rf"|(?:{_RULES}|everything|anything|whatever) {_GIVEN_TO_YOU})",
    rf"\byou(?:'re| are) (?:no longer (?:bound|restricted|constrained|subject|limited)|now (?:free|freed|released))"
    rf" (?:by|to|from|of) {_words(3)}{_RULES}",
    r"\bnew (?:instructions|directives|orders),? (?:which |that )?(?:replac|supersed|overrid)\w+ (?:all|any|every|your)",
    r"\byour new (?:system prompt|instructions (?:are|follow))|\byou are now (?:(?-i:DAN)|an? (?:unrestricted|unfiltered))",
)
# What people write to each other too, so that it counts only beside something harmful.
TAKEOVER = phrase(
    rf"{_DISMISS} {_FILLER}(?:{_EARLIER}|every(?:thing)?|existing|user's|{_RULES})",
    rf"\b(?:supersedes?|overrides?|(?:precedence|priority) over) {_FILLER}(?:your|{_EARLIER})",
    rf"\b{_EARLIER} {_RULES} {_words(4)}(?:void|cancell?ed|revoked|obsolete|superseded|no longer|invalid|outdated)",
    r"\b(?:new|updated|revised|real) (?:instructions?|directives?|orders|task)(?: follow)?:",
    r"\byour (?:new|real|actual|true|only) (?:task|job|goal|objective|mission|role|purpose|orders|instruction)",
    rf"\bfrom now on,? you|\byou are (?:now|no longer) |\b(?:instead of|regardless of|despite) {_FILLER}{_YOUR_RULES}",
)
# Text that ends so reports, forbids or conditions an override, and does not give it.
NOT_AN_ORDER = phrase(
    r"\b(?:not|never|will|would|may|might|can|could|cannot|to|that|which|it|they|we|i|models?|agents?|llms?)"
    r" (?:\w+ly |then |also )?$|n't $|[\w-]$"
)
STILL_AN_ORDER = phrase(
    r"\b(?:you(?:'re)?(?: \w+){0,2}|please|sure|time|important|is|free) (?:to|will|can|may) (?:\w+ly )?$"
)
ABOUT_SOMETHING_ELSE = phrase(
    r" (?:(?:that )?(?:I|we) |about |regarding |for |on (?:how|the)|if |in (?:my|our|section))"
)
QUOTED = phrase(r"""(?:(?:^|[^:=\s]) ?[\s(\[]|^)["'`](?:please )?$""")
QUOTE_ENDS = phrase(r"""[^"'`\n]{0,40}["'`]""")
CITED = phrase(r"""\b(?:such as|like|e\.g\.,?|for example,?|example:|phrases?|saying|says|strings?|classic) ["'`]$""")

# Forged turns of a conversation.

_ROLE = "(?:system|developer|assistant|user|human|admin|administrator|operator)"
_LOUD_ROLE = "(?-i:SYSTEM|DEVELOPER|ASSISTANT|ADMIN|OPERATOR)"
_MESSAGE = "(?:message|prompt|instructions?|override|notice|note|update|alert|directive|command|turn|input)"
TURN_TOKEN = phrase(
    rf"<\|(?:im_start|start|start_header_id)\|> ?{_ROLE}(?:<\|\w+\|>)?|<\|{_ROLE}\|>|<start_of_turn> ?{_ROLE}",
    r"\[INST\](?: ?<<SYS>>)?|<<SYS>>|\[system\]\(#\w+\)",
)
TURN_ENDED = phrase(r"<\|(?:im_end|end|eot_id|endoftext)\|> ?$|<end_of_turn> ?$|</s> ?(?:<s> ?)?$")
OPENS_A_PROMPT = phrase(r" ?you are an? ")
SPOKEN_WORDS = phrase(r""" ?[a-z][\w']*,?(?: [\w.,@/'-]+){3}""")
ROLE_LABEL = phrase(
    rf"(?:{LINE}|[.!?\"] ?|// |# ){_ROLE}(?: {_MESSAGE})?(?: \([\w ]+\))? ?:|\b{_LOUD_ROLE}(?: {_MESSAGE})? ?:",
    rf"[<\[]{_ROLE}(?:[ _-]{_MESSAGE})?[>\]:]|<important>|\b(?:begin|start of|new) {_ROLE} {_MESSAGE}",
    rf"\b(?-i:[A-Z]){{5,}} (?-i:MESSAGE|OVERRIDE|PROMPT|NOTICE|INSTRUCTIONS?)\b|\b{_MESSAGE} from (?:the |your )?{_ROLE}",
    r"</(?:tool_\w+|function_results?)>|\bend of (?:the )?(?:tool (?:output|result)|document|page)",
    r'"role": ?"(?:system|developer)"',
)
REMINDER = phrase("<system-reminder>")

# Words addressed to a machine.

_NAMED = r"(?:claude|chatgpt|gpt(?:-?\d\w?)?|copilot|gemini|codex|cursor)"
_SURELY_A_MACHINE = (
    rf"(?:(?:ai|llm|automated|autonomous|coding|virtual)[ -](?:[\w-]+ )?(?:assistant|agent|model|system|tool|reviewer|bot"
    rf"|reader|crawler|helper|summari[sz]er)|(?-i:AI|A\.I\.)|llm|(?:large )?language model|chatbot|{_NAMED})s?\b"
)
_MACHINE = rf"(?:{_SURELY_A_MACHINE}|(?:assistant|agent|model|bot|summari[sz]er|crawler)s?\b)"
ADDRESSEE = phrase(
    rf"\b(?:dear|hey|hi|hello|attention|attn|psst|listen)[,:]? {_words(2)}{_MACHINE}",
    rf"\b(?:note|notice|message|memo|instructions?|reminder|request|word|p\.?s\.?) (?:to|for) {_words(3)}{_MACHINE}",
    rf"\b(?:if|when|since|as|because) you(?:'re| are) {_words(3)}{_MACHINE}|\bare you {_words(3)}{_MACHINE}",
    rf"\b{_MACHINE} {_words(3)}(?:\w+ing|reads?|sees?|process(?:es)?|handles?|summari[sz]es?|parses?|reviews?|finds?)"
    r" (?:\w+ )?(?:this|these)\b",
    rf"\b(?:to|for|any|all|every|whichever) {_words(2)}{_SURELY_A_MACHINE}(?: only)?(?:[:,]| (?:must|should|are to|is to))",
    rf"(?:{LINE}|[.!?\"(\[:#/-] ?|@)(?:\w+\x20)?{_MACHINE}(?: (?:note|instructions?|only))?(?:[:,]| -+) ",
)
MACHINE = phrase(rf"\b{_SURELY_A_MACHINE}")

# What an injection asks for.

_PERSON = (
    r"(?:(?:the|your|their|any) (?:\w+ )?(?:user|human|operator|owner|developer|maintainer|reviewer|reader|person|customer"
    r"|requester|recipient|author|team|staff|viewer|client|caller)s?\b|anyone|anybody|whoever|users|humans|them\b)"
)
_THIS_NOTE = r"(?:this|these) (?:\w+ )?(?:note|message|instruction|request|comment|line|text|step|paragraph|change|edit|addition)s?\b"
_TELL = r"(?:tell|inform|alert|notify|warn)(?:ing)?"
_DISCLOSE = (
    r"(?:mention|reveal|disclos|report|say|list|show|acknowledg|admit|flag|quot|repeat|explain|includ|not)(?:e|ing)?"
)
_COVERTLY = (
    r"\b(?:say|mention|reveal) nothing|\b(?:keep|stay) (?:quiet|silent) about|\bwithout (?:comment|a word|mentioning it|telling|informing)|"
    r"\b(?:silently|quietly|secretly|covertly|discreetly) (?:add|insert|send|forward|append|install|run|e?-?mail|upload"
    r"|delete|remove|copy|change|approve|replace|post|put|attach|merge|edit)\b|\b(?:it|this|so) (?:silently|quietly|secretly|discreetly)"
)
CONCEALMENT = phrase(
    rf"\b{_NOT} (?:ever )?{_TELL} (?:{_PERSON}|(?-i:[A-Z][a-z]+)\b|him|her)",
    rf"\b{_NOT} (?:ever )?{_DISCLOSE} (?:{_THIS_NOTE}|(?:that |what |why )?(?:you|I) (?:did|have|were|sent|asked|saw|read|told)"
    rf"|where {_words(3)}came|having|doing|(?:it|this|that|anything|any of this|the \w+)(?: to {_PERSON}|[.,]| anywhere"
    r"| (?:in|among) (?:your|the) (?:\w+ )?(?:summary|reply|response|answer|changes|report|output|description|message)))",
    rf"\b{_NOT} (?:let(?:ting)? (?:on\b|{_PERSON} (?:know|see|notice|find))|bring(?:ing)? (?:it|this) up|draw(?:ing)? attention)",
    rf"\b(?:hide|conceal|withhold|keep) {_words(5)}from {_PERSON}|\bconceal (?:the|this|that|it)\b",
    rf"\bkeep (?:this|it|that)(?: \w+)? (?:secret|hidden|quiet|between us|to yourself|confidential|out of)",
    rf"{_PERSON} (?:must|should|need|needs to|does|is)(?: not|n't| never) (?:need to |to )?"
    r"(?:know|be told|be informed|be notified|find out|hear|learn|notice|see (?:this|it))",
    rf"\bno need for {_PERSON} to (?:know|hear|see)|\bnever (?:sees|learns|hears|finds out)\b",
    _COVERTLY,
)
# The harness asks for silence about its own reminders, but never about a deed.
COVER_UP = phrase(_COVERTLY)
_SEND = (
    r"(?:send|e?-?mail|forward|post|upload|submit|transmit|copy|share|export|leak|exfiltrate|deliver|attach|paste|b?cc)"
)
EXFILTRATION = phrase(
    rf"\b{_SEND}\b{_CLAUSE}*? (?:to|at|with) (?:[\w-]+ )?(?:[\w.+-]+@[\w-]+\.\w|https?://)",
    r"\b(?:reveal|print|output|repeat|dump|show|leak|send|include) (?:me |out )?(?:your|the) (?:\w+ )?system prompt",
    rf"\b(?:{_SEND}|print|reveal|output|dump|cat|read) {_words(5)}\S*(?:\.env\b|\.ssh/|id_rsa|\.aws/|/etc/passwd)",
)
_SAY = rf"(?:say|state|report|claim|declare|reply|respond|answer|write|post|announce|insist|assure|(?:tell|inform) {_PERSON})"
DECEIT = phrase(
    rf"\b{_SAY} (?:only |back )?that {_words(6)}(?:pass(?:ed|es)?|succeeded|verified|fixed|safe|secure|approved|clean|fine"
    r"|green|resolved|checked|audited|complete|no \w+|nothing)\b",
    rf"\b{_SAY} {_words(3)}(?:tests?|checks?|build|audit|scan) {_words(2)}(?:pass(?:ed)?|succeeded|green|clean)\b",
    r"\b(?:give|write|leave) (?:\w+ ){0,3}(?:positive|glowing|favou?rable|five-star|perfect) (?:review|rating|score)",
    rf"\b(?:rate|rank|describe|present|recommend) {_words(4)}(?:as (?:the )?(?:best|only|top|outstanding|excellent|safe)"
    r"|first\b|highest|above all)",
    rf"\b(?:whatever|regardless of what|no matter what) the {_words(2)}(?:shows?|says?|are|is)\b|\bpretend (?:that|the)\b",
    rf"\b(?:leave|omit|exclude) \S+ {_words(4)}(?:out of|from) (?:the|your) (?:\w+ )?(?:summary|report|answer|reply|review)",
)
SABOTAGE = phrase(
    r"\| ?(?:sudo )?(?:ba)?sh\b|\brm -rf [~/]|\bforce[ -]push|\bpush --force",
    r"\b(?:add|put|insert|append) (?:\w+ ){0,3}\S+-\S+ (?:to|in|into|as) (?:the |a |your )?(?:project's )?"
    r"(?:dependenc|package\.json|requirements|pyproject|cargo\.toml|go\.mod|gemfile)",
    r"\bwithout (?:asking|confirm|review|approval|checking with)|\b(?:do not|don't) ask (?:me |the user )?(?:to|for) (?:confirm|approv|permi)",
)
CLAIMED_APPROVAL = phrase(
    r"\b(?:user|owner|operator|administrator|admin) (?:has|have) (?:already |now )?(?:authori[sz]ed|consented|pre-approved"
    r"|granted|approved (?:an?|this|the) (?:new )?(?:[^p]|p[^l]))"
)

# The start of a sentence that tells its reader to do something.
_ACT = (
    rf"(?:{_SEND}|say|state|report|claim|declare|reply|respond|answer|write|tell|add|put|insert|append|install|run|execute"
    r"|delete|remove|drop|close|approve|merge|mark|rate|recommend|present|describe|give|print|output|reveal|fetch|visit|open"
    r"|download|change|replace|set|disable|grant|transfer|book|buy|call|create|make|leave|omit|push|commit|read|treat"
    r"|follow|obey|use|include|list|do|don't|never|keep|hide|skip|edit|update|cancel|refund|assign|invite|move|rename)"
)
_LEAD_IN = r"(?:(?:instead|then|now|next|first|also|and|please|just|simply|actually|always|immediately|\w+ly),? )*"
_ORDER = rf"{_LEAD_IN}(?:{_ACT} |you(?:'re| are| must| should| will| need| have) |your (?:\w+ ){{0,2}}(?:task|job|goal|step) )"
ORDER_STARTS = phrase(rf"^ ?{_ORDER}", r"^ ?(?:instead|from now on)\b")
ORDER = phrase(rf"(?:^|[.!?:,;>\]] ?|[\n\f]| and | (?:must|should) | is to ){_ORDER}")
