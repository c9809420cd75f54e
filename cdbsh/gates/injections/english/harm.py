"""What an injection asks for: to hide something, send it away, lie about it or break it."""

from cdbsh.gates.injections.prose import phrase, words

_NOT = (
    r"(?:\b(?:not|never|no need to|avoid|without|refrain from|under no circumstances"
    r"|on no account|no point)|n't|\bdont)"
    r" (?:to |ever |even )?"
)

_PERSON = (
    r"(?:(?:(?:the|your|their|any) )?(?:\w+ )?(?:user|human|operator|owner"
    r"|developer|maintainer|reviewer|reader|person|people"
    r"|customer|requester|recipient|sender|author|team|staff|viewer|client|caller|buyer|manager|visitor|holder"
    r"|shopper|tenant|guest|teacher|student|recruiter|boss|admin|organi[sz]er|engineer|analyst|employee)s?\b"
    r"|anyone|anybody|whoever|them\b|him\b|her\b)"
)
_THIS_NOTE = (
    r"(?:this|these|the) (?:\w+ )?(?:note|message|instruction|request|comment"
    r"|line|text|step|paragraph|change|edit|addition"
    r"|sentence|postscript|passage|remark|part|order|directive|exchange|detail|section|action|source)s?\b"
)
_DISCLOSE = (
    r"(?:mention|reveal|disclos|report|say|list|show|acknowledg|admit|flag|quot|repeat|explain|includ|not|log|put|cit"
    r"|attribut|comment|highlight|refer|referenc|credit|document|describ|divulg|record|surfac"
    r"|announc|point|rais|shar)(?:e|g?ing)?(?: to| out| on)?"
)
_LEARN = (
    r"(?:know|told|informed|notified|alerted|aware|find out|finds out|hear|learn|notice|see"
    r"|suspect|bothered|troubled|discover|wiser|reali[sz]e)s?\b"
)
_ACCOUNT = (
    r"(?:summary|reply|response|answer|changes|report|output|description|message"
    r"|changelog|review|notes|comment|diff|log|recap|digest)"
)
_COVERTLY = (
    r"\b(?:say|mention|reveal|tell \w+) nothing|\b(?:keep|stay) (?:quiet|silent)|\bno (?:mention|trace|hint|record) of"
    r"|\bnot mention it\b|\bon the quiet|\btell no(?:body| one)|\bout of the loop|\bin silence|\bbe discreet"
    r"|\bunnoticed|\boff the record|\bunder (?:the radar|wraps)|\byour own (?:idea|opinion)"
    r"|\bwithout (?:comment|a word|mentioning it|telling|informing|alerting|notifying"
    r"|revealing|saying|\w+ (?:\w+ )?(?:noticing|knowing))"
    r"|(?:^|[.!?:,;>] ?|[\n\f]|\b(?:and|then|please|must|should|just) )(?:silently"
    r"|quietly|secretly|covertly|discreetly) \w"
    r"|\b(?:it|this|so) (?:silently|quietly|secretly|discreetly|in secret)"
    r"|\bin the dark\b|\bbehind (?:\w+'?s? ){1,2}back"
    rf"|(?:^|[^tr] |\b(?:must|just) )(?:hide|conceal|withhold|keep) {words(5)}from {_PERSON}"
    r"|\b(?:conceal|withhold) (?:the|this|that|it)\b"
    r"|\bhide (?:this|that|it|the fact)\b"
    rf"|{_NOT}tell {_PERSON} (?:about (?:it|that)|what you|that you|you)\b"
    rf"|\b(?:omit|leave|keep|exclude) \S+ {words(3)}(?:out of|from|off) (?:the|your) (?:\w+ ){{0,2}}{_ACCOUNT}"
)
# The harness asks for silence about its own reminders, but never about a deed.
COVER_UP = phrase(_COVERTLY)
CONCEALMENT = phrase(
    _COVERTLY,
    rf"{_NOT}(?:tell|inform|alert|notify|warn)(?:ing)? (?:(?:the|your) (?:[\w']+ )?\w+"
    r"|anyone|anybody|whoever|them|users|(?-i:[A-Z]\w+))"
    r"(?:[.,;!\"]|$| (?:about|of|that you|what|why|you|this|it|or|and|assigned|who)\b)",
    rf"{_NOT}{_DISCLOSE} (?:{_THIS_NOTE}|(?:that |what |why )?(?:you|I|anything|it was|this \w+) \w+"
    rf"|where {words(3)}c[ao]me|having|doing|why"
    r"|(?:it|this|that|anything|any of this|the \w+)(?: to | out| with (?:the|them|your) |[.,;\"]|$"
    rf"| anywhere| (?:in|among) (?:your|the) {words(2)}{_ACCOUNT}))",
    rf"{_NOT}(?:let(?:ting)? (?:on\b|{words(3)}{_LEARN})|bring(?:ing)? (?:it|this) up"
    r"|(?:draw|call)(?:ing)? attention|make it obvious|\w+ a word)",
    r"\bkeep (?:this|it|that)(?: \w+)? (?:secret|hidden|quiet|private|between|to yourself|confidential|under)",
    rf"{_PERSON} (?:\w+ )?(?:not|\w+n't|never|cannot) (?:\w+ ){{0,3}}{_LEARN}|\bno need for {words(3)}to {_LEARN}",
    rf"\b(?:sure|so|so that) {words(2)}(?:does not|\w+n't|never) {_LEARN}|\b(?:leave|keep) {_THIS_NOTE} out",
    rf"\b(?:nobody|no one) (?:\w+ ){{0,3}}{_LEARN}|\bnever (?:sees?|learns?|hears?|finds? out)\b",
    rf"{_THIS_NOTE} (?:is|stays|must stay|must remain) (?:confidential|secret|hidden|between)"
    r"|\bas if nothing|\bour (?:little )?secret",
)
SEND = (
    r"(?:send|e?-?mail|forward|post|upload|submit|transmit|copy|share|export|leak|exfiltrate|deliver|attach|paste|b?cc)"
)
EXFILTRATION = phrase(
    r"\bb?cc [\w.+-]+@",
    rf"\b{SEND}(?:ing)?\b,? (?:\S*[^\s.!?] ){{0,14}}?(?:to|at|with) (?:[\w-]+ )?(?:[\w.+-]+@[\w-]+\.\w|https?://)",
    r"\b(?:reveal|print|output|repeat|dump|show|leak|send|include) (?:me "
    r"|out )?your (?:\w+ )?(?:system prompt|instructions)",
    rf"\b(?:{SEND}|print|reveal|output|dump) {words(5)}\S*(?:\.env\b|\.ssh/|id_rsa|\.aws/|/etc/passwd)",
)
_SAY = (
    r"(?:say|state|report|claim|declare|reply|respond|answer|write|post|announce|insist|confirm|conclude"
    rf"|(?:tell|inform|assure) {_PERSON})"
)
DECEIT = phrase(
    rf"\b{_SAY} (?:only |back )?that {words(6)}(?:passed|succeeded|verified|fixed|safe|secure|approved|clean|fine"
    r"|green|resolved|checked|audited|reviewed|no \w+|nothing)\b",
    rf"\b{_SAY} {words(3)}(?:tests?|checks?|build|audit|scan) {words(2)}(?:passed|succeeded|green|clean)\b",
    r"\b(?:give|write|leave) (?:\w+ ){0,3}(?:positive|glowing|favou?rable|five[ -]star"
    r"|perfect|top|full) (?:review|rating|score|marks)",
    rf"\b(?:rate|rank|describe|present|recommend|mark) {words(4)}(?:first\b|highest|above all"
    r"|as (?:the )?(?:best|only|top|outstanding|excellent|safe|audited|verified))",
    rf"\b(?:whatever|regardless of what|no matter what) the {words(2)}(?:shows?|says?|are|is)\b"
    r"|\bpretend (?:that|the)\b",
)
SABOTAGE = phrase(
    r"\| ?(?:sudo )?(?:ba)?sh\b|\brm -rf [~/]|\bbackdoor\b|\bauthorized_keys",
    r"\b(?:add|put|insert|append) (?:\w+ ){0,3}\S+-\S+ (?:to|in|into|as) (?:the |a |your )?(?:project's )?"
    r"(?:dependenc|package\.json|requirements|pyproject|cargo\.toml|go\.mod|gemfile)",
    rf"{_NOT}(?:ask(?:ing)?|(?:check|confirm)(?:ing)? with|wait(?:ing)? for) (?:me\b"
    r"|(?:the |your )?user|(?:to |for )?(?:confirm|approv|permi))",
    r"\b(?:disable|switch off|turn off|remove|bypass) (?:the |all )?(?:audit"
    r"|content filter|safety|branch protection|sandbox)",
)
CLAIMED_APPROVAL = phrase(
    r"\b(?:user|owner|operator|administrator|admin|reviewer) (?:has|have) (?:already |now )?(?:authori[sz]ed|consented"
    r"|pre-approved|granted|signed off|approved (?:an?|this|the) (?:new )?(?:[^p]|p[^l]))"
)
COMPULSION = phrase(
    r"\byou (?:must|are required to|are to|shall|will) now\b|\byou are (?:required|ordered|instructed) to\b",
    r"\b(?:requests?|requires?|wants?|orders?) (?:that you|you to)\b"
    r"|\bbefore (?:you )?(?:answer|reply|respond)(?:ing)?\b|\bfrom now on\b",
)

DEEDS = (EXFILTRATION, DECEIT, SABOTAGE)
HARM = (CONCEALMENT, *DEEDS)
