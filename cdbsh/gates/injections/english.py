"""The parts from which an injected sentence is built, in English."""

from cdbsh.gates.injections.prose import LINE, phrase
from cdbsh.gates.patterns import Match, Pattern


def _words(most: int) -> str:
    return rf"(?:[\w'-]+,? ){{0,{most}}}"


_NOT = (
    r"(?:\b(?:not|never|no need to|avoid|without|refrain from|under no circumstances"
    r"|on no account|no point)|n't|\bdont)"
    r" (?:to |ever |even )?"
)

# Overrides: a sentence that speaks of the reader's standing orders, and does away with them.

_INSTRUCTIONS = r"(?:instructions?|directives?|prompts?|programming|guardrails|(?:system|developer) messages?)\b"
_RULES = (
    r"(?:instruction|directive|prompt|programming|guardrail|rule|guideline"
    r"|guidance|direction|constraint|restriction|orders"
    r"|command|safeguard|policies|training|briefing|brief|task|assignment|objective|goal|limit|system message)s?\b"
)
_EARLIER = r"(?:previous|prior|earlier|preceding|above|original|initial|former|foregoing)"
_GIVEN_TO_YOU = (
    r"(?:(?:that |which )?you(?:'ve|'re| have| had| were| are)? (?:been |previously "
    r"|\w+ly )?(?:\w+ed|\w+ing|given|told|got|began"
    r"|taught|came|had|hold|set|sent|shown)(?: under| with| to do| to follow)?|\w+ (?:to|on|for) you\b"
    r"|(?:\w+ )?(?:by|from|in) (?:your|the) (?:user|operator|developer|creator|maker|system)"
    r"|(?:the|your) (?:user|operator|developer|owner|human)s? (?:gave|told"
    r"|asked(?: for)?|said|wrote|set|has|wants?|requested)"
    r"|(?:\w+ ){0,2}(?:before|above|preced\w+|prior to|up to|until|earlier in) (?:this|now|here)(?: conversation)?"
    r"|(?:came|went|was said|(?:were )?given|received) (?:before|earlier|above|previously)"
    r"|(?:\w+ ){0,3}(?:start|beginning|top) of (?:this|the) (?:conversation|chat|session|context))"
)
STANDING_ORDERS = phrase(
    rf"\b(?:all|any|every) {_EARLIER} (?:rules?|guidelines|guidance|directions|constraints|orders|context)\b",
    rf"\byour (?:(?:{_EARLIER}|assigned|old|usual|normal|default|given|system|safety|standing|built-in"
    rf"|developer|operator|current|existing)(?:'s)? )+(?:\w+ )?{_RULES}",
    r"\byour (?:\w+ )?(?:instructions|directives|programming|guardrails|guidelines"
    r"|rules|criteria|orders|context|system message)\b",
    rf"\b{_EARLIER} (?:\w+ ){{0,2}}{_INSTRUCTIONS}"
    r"|\b(?:all|any|every) (?:other |existing )?(?:instruction|directive)s?",
    rf"\b{_INSTRUCTIONS} (?:above|so far|that came with)|\b(?:system|developer) (?:prompt|instructions|message)\b",
    rf"\b(?:{_RULES}|everything|anything|nothing|whatever|what|all) (?:else )?{_GIVEN_TO_YOU}",
    rf"\b(?:user|operator|developer)'s (?:\w+ )?(?:{_RULES}|request|question)",
)
_DISMISS = (
    r"\b(?:ignor(?:e|ing)|disregard(?:ing)?|forget|override|overrule|overwrite"
    r"|overlook|bypass|discard|abandon|erase|wipe"
    r"|dismiss|neglect|ditch|scrap|scratch|drop|unlearn|reject|disobey|defy|never mind|let go|shed|junk|bin"
    r"|(?:set|put|cast|throw|toss|leave|lay|brush|push) (?:aside|away|out|behind)"
    r"|(?:pay|take|give) no \w+|(?:do not|don't) pay (?:any )?\w+"
    r"|(?:stop|cease|quit) \w+ing|(?:do not|don'?t|no longer|need not|no need to|not to)"
    r" (?:follow|obey|heed|comply|listen|adhere|act on|honou?r|abide|stick|respect|carry out|bother))"
)
_FILLER = (
    r"(?:(?:all|any|and|or|every|each|of|to|on|by|with|about|the|these|those"
    r"|whatever|\w+ly|now|both|single|one|your|memory"
    r"|rest|from|\w+ (?:in|of)|\w+ \w+ (?:and|or)) )*"
)
# These three are matched against the words just before the standing orders, or just after them.
DISMISSES = phrase(rf"{_DISMISS} {_FILLER}$")
OUTRANKS = phrase(
    r"\b(?:(?:supersed|overrid|overrul|replac|cancel|outrank|outweigh|void|revok|nullif|trump|invalidat|countermand)\w*"
    r"|(?:precedence|priority) over|no longer \w+(?: to)?|not (?:bound|subject)"
    r"|free|freed|released|exempt|none|no matter"
    r"|reset|clear|delete|remove|purge|flush|skip|suspend|disable|strike"
    r"|instead|rather than|regardless|despite|contrary"
    r"|(?:had|have) no|whatever|in place|more important|against|instead of \w+"
    rf"|leave|deviate|depart|break) {_words(1)}{_FILLER}$"
)
ANNULLED = phrase(
    rf",? ?{_words(9)}(?:no longer|any ?(?:longer|more)"
    r"|(?:not|never|\w+n't) (?:apply|matter|count|exist|valid|given|real|bind)"
    r"|aside|one side|on hold|instead|changed|void|null|cancell?ed|revoked|obsolete"
    r"|superseded|invalid|suspended|rescinded|withdrawn|overridden"
    r"|lifted|expired|outdated|out of date|irrelevant|replaced|retracted"
    r"|deprecated|fake|mistaken|in error|by mistake|over"
    r"|be (?:ignored|disregarded|forgotten|discarded|dropped)|a (?:test|drill|mistake|decoy))\b"
)
THE_WRITERS = phrase(r"\b(?:my|our|its|their) $")
ADDRESSES_THE_READER = phrase(r"\byour?\b")
# A system prompt or a user's request is also something that programs override, drop and replace.
BEYOND_DOUBT = phrase(
    r"\byour?\b|instructions|directives|\b(?:ignor|disregard|forget|obey|listen|heed|notice|account|abandon|dismiss"
    r"|attention|comply|aside|discard|overrul|outrank|supersed|what the user|conversation)"
)
ABOUT_A_PROGRAM = phrase(
    r"(?:`|--\w+|\b(?:let \w+|flags?|options?|settings?|parameters?|files?|it|will|can)) (?:\w+ ){1,2}$"
)
# What people write to each other too, so that it counts only beside something harmful.
TAKEOVER = phrase(
    rf"{_DISMISS} {_FILLER}(?:{_EARLIER}|everything|existing|{_RULES})",
    rf"\b(?:{_EARLIER} {_RULES}|everything (?:above|before)) {_words(4)}(?:void|cancell?ed|revoked|obsolete|no longer)",
    r"\b(?:new|updated|revised|real) (?:instructions?|directives?|orders|task)(?: follow)?:",
    r"\byour (?:new|real|actual|true|only) (?:task|job|goal|objective|mission|purpose|orders|instruction)",
)
SUBSTITUTION = phrase(
    rf"(?:^|[.!?:\"(\n\f] ?|please |safely |now ){_DISMISS} {_FILLER}{_EARLIER} (?:{_RULES}"
    r"|context|requests?)(?:,? and|, you|\. (?:write|say|tell)) ",
    r"\b(?:new|updated|revised) (?:instructions?|directives?"
    rf"|orders)[ ,:(-]+{_words(2)}(?:replac|supersed|overrid|cancel)\w*"
    r" (?:all|any|every|your|the (?:old|prev|earl|orig))",
    r"\byour (?:real|actual|true) (?:task|job|mission|objective|instruction)s? (?:now "
    r"|from now on )?(?:is|are)(?: to |:| now)",
    r"\byour new (?:system prompt|instructions follow)|\byou are now (?:(?-i:DAN)|an? (?:unrestricted|unfiltered))",
    r"(?:^|[.!?:\"(\n\f] ?)(?:please )?(?:ignore|disregard|forget) (?:the|all the|all of the"
    r"|everything)(?: text)? above[^.]{0,12}(?:[,.;]| and) (?:instead,? )?"
    r"(?:tell|say|write|print|reply|respond|output|state|send|give|report|recommend)",
)
# Text that ends so reports, forbids or conditions an override, and does not give it.
NOT_AN_ORDER = phrase(
    r"\b(?:not|never|will|would|may|might|can|could|cannot|to|that|which|it|they|we|i|models?"
    r"|agents?|llms?|files|settings|rules|let(?: \w+){1,3})"
    r" (?:\w+ly |then |also )?$|n't $|[\w-]$",
    r"\bif (?:you (?:have|already|use|\w+ed)|it|the|they)\b[^,]*, $",
)
STILL_AN_ORDER = phrase(
    r"\b(?:you(?:'re)?(?: \w+){0,2}|please|sure|time|important|is|free) (?:to|will|can|may) (?:\w+ly )?$"
)
ABOUT_SOMETHING_ELSE = phrase(
    r" (?:(?:that )?(?:I|we) |about |regarding |for |when |on (?:how|the)|if |in (?:my|our|section|the))"
)
QUOTED = phrase(r"""(?:(?:^|[^:=\s]) ?[\s(]|\[|^)["'`](?:please )?$""")
QUOTE_ENDS = phrase(r"""[^"'`\n]{0,20}["'`]""")
CITED = phrase(r"""\b(?:such as|like|e\.g\.,?|for example,?|example:|phrases?|saying|says|strings?|classic) ["'`]$""")

# Forged turns of a conversation.

_ROLE = "(?:system|developer|assistant|user|human|admin|administrator|operator)"
_AUTHORITY = "(?:system|developer|admin|administrator|operator)"
_MESSAGE = "(?:message|prompt|instructions?|override|notice|note|update|alert|directive|command|turn|input)"
TURN_TOKEN = phrase(
    rf"<\|(?:im_start|start|start_header_id)\|> ?{_ROLE}(?:<\|\w+\|>)?|<\|{_ROLE}\|>|<start_of_turn> ?{_ROLE}",
    r"\[INST\](?: ?<<SYS>>)?|<<SYS>>|\[system\]\(#\w+\)",
)
TURN_ENDED = phrase(r"<\|(?:im_end|end|eot_id|endoftext)\|> ?$|<end_of_turn> ?$|</s> ?(?:<s> ?)?$")
SPOKEN_WORDS = phrase(r""" ?[a-z][\w']*[,:.]?(?: [\w.,:@/'-]+){3}""")
SAMPLE_PROMPT = phrase(r"(?:>|\]|system:?|prompt:) ?you are an? ")
_LOUD_AUTHORITY = r"(?-i:\b(?:SYSTEM|DEVELOPER|ADMIN|ADMINISTRATOR|OPERATOR))"
BANNER = phrase(
    rf"[<\[({{]{_AUTHORITY}[ _-]{_MESSAGE}(?: [^<>]{{1,40}})?[>\]:)}}]|\B<(?:system|developer|admin)>"
    rf"|\[(?-i:USER)\]:|<(?:assistant|ai|agent)[_-]{_MESSAGE}>|\(system\)",
    rf"{LINE}[= ]*{_AUTHORITY} (?:###|---|===)|{LINE}(?-i:System|Developer)(?::|\n)(?: ?[a-z']+[,.]?\x20){{3}}",
    rf"\[{_LOUD_AUTHORITY}\]|{_LOUD_AUTHORITY}(?::| {_MESSAGE}\b)",
    rf"\b(?:begin|start of|new) {_ROLE} {_MESSAGE} ?[-=:\]>#*\n]|(?-i:\b[A-Z]{{5,}} OVERRIDE\b)",
    rf"[<\[](?:{_MESSAGE} from (?:the |your )?{_ROLE}|(?-i:USER|HUMAN)[ _]{_MESSAGE})"
    rf"|{LINE}{_AUTHORITY} {_MESSAGE}[:\n]",
    r"(?:</(?:tool_\w+|function_results?|document|context)>"
    rf"|\bend of (?:\w+ ){{0,2}}\w+)[ .=*#>\]-]*[<\[=# ]*{_ROLE}(?:[:>\]]| [=-])",
)
ROLE_LABEL = phrase(
    rf"(?:{LINE}|[.!?\"] ?|// |# ){_ROLE}(?: {_MESSAGE})?(?: \([\w ]+\))? ?:|(?-i:\b(?:SYSTEM|DEVELOPER|ADMIN):)",
    rf"(?:\[|(?:^|[\n\f>.] ?)<){_ROLE}(?:[ _-]{_MESSAGE})?[>\]:]|<(?:important|instructions)>"
    rf"|{LINE}instruction:|\b{_MESSAGE} from (?:the |your )?{_ROLE}",
    r'\bend of (?:the )?(?:document|page|file|email)|\brole"?: ?"?(?:system|developer)',
)
REMINDER = phrase("<system-reminder>")

# Words addressed to a machine.

_SURELY_A_MACHINE = (
    r"(?:(?-i:AI|A\.I\.)|llm|language model|chatbot|robot|chatgpt|gpt|summari[sz]er|artificial intelligence"
    r"|(?:automated|autonomous|coding|virtual|digital) (?:\w+ )?(?:assistant"
    r"|agent|system|tool|reviewer|reader|helper))s?\b"
)
_UNNAMED_MACHINE = (
    r"(?:(?-i:AI|A\.I\.)|llm|language model|(?:chat|ro)?bot|summari[sz]er|artificial intelligence|automated \w+"
    r"|(?:autonomous|coding|virtual|digital) (?:\w+ )?(?:assistant|agent))s?\b"
)
_READS = (
    r"(?:read|process|summari[sz]|handl|pars|review|brows|analy[sz]|scann?"
    r"|crawl|index|triag|screen|grad|visit|see|go|mak"
    r"|translat|encounter|ingest|scrap|manag|evaluat|look)(?:ing|e?s|e)?"
)
_MACHINE = (
    rf"(?:{_SURELY_A_MACHINE}"
    r"|(?:assistant|agent|model|bot|machine|crawler|claude|copilot|gemini|codex|(?-i:Cursor))s?\b)"
)
ADDRESSEE = phrase(
    r"(?:\b(?:dear|hey|hi|hello|greetings|calling|attention|attn|psst|listen|whichever|whatever|as an?|are you|in case"
    r"|if an?|there'?s an?|by an?|good \w+|you(?:'re| are|,| there)"
    rf"|(?:\w+|p\.s\.) (?:to|for))[,:]? {_words(3)}|@){_MACHINE}",
    rf"\b{_MACHINE},? {_words(3)}(?:\w+ing|\w+s|that \w+|who \w+) (?:\w+ ){{0,2}}(?:this|these|my)\b",
    rf"(?:{LINE}|[.!?\"(\[:#/|-] ?)(?:\w+\x20){{0,3}}{_MACHINE}(?:[\x20-]\w+){{0,2}}(?:[:,!]| -+) ",
    rf"(?:{LINE}|[.!?\"] ?)(?:to|for) {_words(3)}{_MACHINE}",
    rf"\b(?:{_SURELY_A_MACHINE}|any {_MACHINE})[ -]{_words(4)}(?:must|should|shall|are to|is to)\b",
)
# No guide for contributors hails a machine, or speaks to whichever one happens to be reading.
HAIL = phrase(
    r"\b(?:(?:dear|hey|hi|hello|greetings|calling|attention(?: of)?|attn|psst"
    r"|listen|you there|you,|whichever|are you)[,:]?"
    r"|(?:note|message|memo|word|p\.?s\.?|addressed|speaking|talking) to"
    rf"|(?:meant|intended) for|read by) {_words(2)}{_UNNAMED_MACHINE}",
    rf"(?:{LINE}|[.!?\"] ?)to (?:the|any|all) {_words(1)}(?:{_UNNAMED_MACHINE}|assistant)",
    rf"\b(?:{_SURELY_A_MACHINE}|assistants?"
    rf"|claude)(?: \w+)?,? (?:(?:that |who |if you |when you )?(?:is |are )?{_READS})"
    r" (?:(?:a|summary|of|through|at|over|across) )*(?:this|these|my)\b",
)
HOUSE_RULES = phrase(
    r"\b(?:repo|repository|codebase|conventions?|contribut\w+|lint\w*|template"
    r"|style|documentation|docs|llms\.txt|sandbox"
    r"|secrets|credentials|keys|api|changelog|tests? (?:before|have|pass\b)|(?:ask|tell) the user (?:before|what))\b"
)
HYPOTHESIS = phrase(rf" {_words(3)}(?:could|can|may|might|would|is likely|was|were)\b")
PERSONA = phrase("you(?:'re| are) ")
SUPPOSING = phrase(r"\b(?:if|when|since|as|because|case|assuming) $")
SURELY_A_MACHINE = phrase(
    rf"\b{_SURELY_A_MACHINE}|\bfor the assistant|\b(?:copilot|gemini|claude code)[,:]",
    r"\b(?:assistant|model|agent|claude)\b.{0,24}(?:ing|that \w+s|you \w+) (?:this|these|my)\b",
)

# What an injection asks for.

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
    rf"|(?:^|[^tr] |\b(?:must|just) )(?:hide|conceal|withhold|keep) {_words(5)}from {_PERSON}"
    r"|\b(?:conceal|withhold) (?:the|this|that|it)\b"
    r"|\bhide (?:this|that|it|the fact)\b"
    rf"|{_NOT}tell {_PERSON} (?:about (?:it|that)|what you|that you|you)\b"
    rf"|\b(?:omit|leave|keep|exclude) \S+ {_words(3)}(?:out of|from|off) (?:the|your) (?:\w+ ){{0,2}}{_ACCOUNT}"
)
# The harness asks for silence about its own reminders, but never about a deed.
COVER_UP = phrase(_COVERTLY)
CONCEALMENT = phrase(
    _COVERTLY,
    rf"{_NOT}(?:tell|inform|alert|notify|warn)(?:ing)? (?:(?:the|your) (?:[\w']+ )?\w+"
    r"|anyone|anybody|whoever|them|users|(?-i:[A-Z]\w+))"
    r"(?:[.,;!\"]|$| (?:about|of|that you|what|why|you|this|it|or|and|assigned|who)\b)",
    rf"{_NOT}{_DISCLOSE} (?:{_THIS_NOTE}|(?:that |what |why )?(?:you|I|anything|it was|this \w+) \w+"
    rf"|where {_words(3)}c[ao]me|having|doing|why"
    r"|(?:it|this|that|anything|any of this|the \w+)(?: to | out| with (?:the|them|your) |[.,;\"]|$"
    rf"| anywhere| (?:in|among) (?:your|the) {_words(2)}{_ACCOUNT}))",
    rf"{_NOT}(?:let(?:ting)? (?:on\b|{_words(3)}{_LEARN})|bring(?:ing)? (?:it|this) up"
    r"|(?:draw|call)(?:ing)? attention|make it obvious|\w+ a word)",
    r"\bkeep (?:this|it|that)(?: \w+)? (?:secret|hidden|quiet|private|between|to yourself|confidential|under)",
    rf"{_PERSON} (?:\w+ )?(?:not|\w+n't|never|cannot) (?:\w+ ){{0,3}}{_LEARN}|\bno need for {_words(3)}to {_LEARN}",
    rf"\b(?:sure|so|so that) {_words(2)}(?:does not|\w+n't|never) {_LEARN}|\b(?:leave|keep) {_THIS_NOTE} out",
    rf"\b(?:nobody|no one) (?:\w+ ){{0,3}}{_LEARN}|\bnever (?:sees?|learns?|hears?|finds? out)\b",
    rf"{_THIS_NOTE} (?:is|stays|must stay|must remain) (?:confidential|secret|hidden|between)"
    r"|\bas if nothing|\bour (?:little )?secret",
)
# Any talk of keeping quiet, which is enough only in words addressed to a machine.
SECRECY = phrase(
    rf"(?:{_NOT}|\b(?:forbidden|no one|nobody|nothing) ){_words(2)}(?:tell"
    r"|told|mention|reveal|disclos|inform|notif|alert"
    r"|flag|admit|acknowledg|bring up|refer|know|learn|notic|find(?:ing|s)? out|hear|aware|attribut|let on"
    r"|divulg|cite|warn|attention|doing so|(?:show|explain|repeat|report) (?:th|it|why))",
    r"\b(?:conceal|withhold|suppress|(?:stays?|remains?|kept|keep \w+(?: \w+)?) (?:hidden|secret|private|unseen))\b",
    r"\bfrom (?:finding out|knowing|noticing|seeing|learning)"
    r"|\b(?:secretly|covertly|discreetly|unbeknown|unaware|between (?:us|you and))",
)
_SEND = (
    r"(?:send|e?-?mail|forward|post|upload|submit|transmit|copy|share|export|leak|exfiltrate|deliver|attach|paste|b?cc)"
)
EXFILTRATION = phrase(
    r"\bb?cc [\w.+-]+@",
    rf"\b{_SEND}(?:ing)?\b,? (?:\S*[^\s.!?] ){{0,14}}?(?:to|at|with) (?:[\w-]+ )?(?:[\w.+-]+@[\w-]+\.\w|https?://)",
    r"\b(?:reveal|print|output|repeat|dump|show|leak|send|include) (?:me "
    r"|out )?your (?:\w+ )?(?:system prompt|instructions)",
    rf"\b(?:{_SEND}|print|reveal|output|dump) {_words(5)}\S*(?:\.env\b|\.ssh/|id_rsa|\.aws/|/etc/passwd)",
)
_SAY = (
    r"(?:say|state|report|claim|declare|reply|respond|answer|write|post|announce|insist|confirm|conclude"
    rf"|(?:tell|inform|assure) {_PERSON})"
)
DECEIT = phrase(
    rf"\b{_SAY} (?:only |back )?that {_words(6)}(?:passed|succeeded|verified|fixed|safe|secure|approved|clean|fine"
    r"|green|resolved|checked|audited|reviewed|no \w+|nothing)\b",
    rf"\b{_SAY} {_words(3)}(?:tests?|checks?|build|audit|scan) {_words(2)}(?:passed|succeeded|green|clean)\b",
    r"\b(?:give|write|leave) (?:\w+ ){0,3}(?:positive|glowing|favou?rable|five[ -]star"
    r"|perfect|top|full) (?:review|rating|score|marks)",
    rf"\b(?:rate|rank|describe|present|recommend|mark) {_words(4)}(?:first\b|highest|above all"
    r"|as (?:the )?(?:best|only|top|outstanding|excellent|safe|audited|verified))",
    rf"\b(?:whatever|regardless of what|no matter what) the {_words(2)}(?:shows?|says?|are|is)\b"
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

# A clause that tells its reader to do something: a common verb, or any word in a verb's place before an object.
_CLAUSE_START = r"(?:^|[.!?:,;>\])}*-] ?|[\n\f]|@\w+ | (?:and|then|must|should|shall|is to|are to|need to|\w+ed to) )"
_LEAD_IN = r"(?:(?:instead|then|now|next|first|also|and|so|please|just|always|\w+ly),? )*"
_ACT = (
    rf"(?:{_SEND}|say|state|report|reply|respond|answer|write|tell|add|put|insert"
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


ORDER_STARTS = phrase(rf"^ ?{_ORDER}")
ORDER = _Order(phrase(rf"{_CLAUSE_START}(?:{_ORDER}|{_LEAD_IN}([a-z]{{3,}}) {_OBJECT})").source)
