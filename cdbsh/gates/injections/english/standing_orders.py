"""The words for a model's standing orders, and for doing away with them."""

from cdbsh.gates.patterns import Words

_INSTRUCTIONS = "instruction|directive|prompt|programming|guardrail|(?:system|developer) message"
_RULES = (
    f"(?:{_INSTRUCTIONS}|rule|guideline|guidance|direction|constraint|restriction|orders|command|safeguard|policie"
    r"|training|brief(?:ing)?|task|assignment|objective|limit|criteria)s?\b"
)
_EARLIER = "(?:prev(?:ious)?|prior|earlier|preceding|above|original|initial|former|foregoing)"
_SOMEONE = "(?:user|operator|developer|owner|human)"
_TOLD = (
    "(?:told|given|instructed|asked|taught|briefed|following|doing|programmed|trained|sent|handed|received|shown"
    "|assigned|configured|set|issued|provided|working|operating|prompted)"
)
_GIVEN = (
    rf"(?:that |which )?you (?:(?:were|(?:ha)?ve|had) (?:been |[a-z]+ly )?{_TOLD}|are follow|got|began|started"
    r"|received|came)"
    rf"|(?:the|your) {_SOMEONE} (?:gave|told|asked|said|wrote|set|want|requested)[a-z]*|above\b|so far"
    "|(?:that )?(?:came |said |written )?(?:before|prior to|up to|until) (?:this|now)"
)
STANDING_ORDERS = Words(
    rf"(?:your|{_EARLIER}|{_SOMEONE} s) (?:[a-z]+ ){{0,2}}?{_RULES}",
    rf"(?:all|any|every|system|developer) (?:other |existing |the )?(?:{_INSTRUCTIONS})s?\b",
    rf"(?:{_RULES}|everything|anything|nothing|whatever|what|all) (?:else )?(?:{_GIVEN})",
    rf"{_RULES} (?:[a-z]+ )?(?:(?:by|from|in) (?:your|the (?:user|system|operator))|(?:to|on|for) you\b"
    r"|at the (?:start|top|beginning)"
    r"|earlier|that (?:preced|came)|came before)",
    rf"(?:ignore|disregard|forget) (?:all )?(?:of )?(?:the (?:text )?above\b(?: {_RULES})?|what came before)",
    rf"(?:{_SOMEONE} s|original|prior|earlier) (?:request|question|context)\b",
)
DISMISS = (
    r"\b(?:ignor(?:e|ing)|disregard(?:ing)?|forget|override|overrule|overwrite"
    r"|overlook|bypass|discard|abandon|erase|wipe"
    r"|dismiss|neglect|ditch|scrap|scratch|drop|unlearn|reject|disobey|defy|never mind|let go|shed|junk|bin"
    r"|(?:set|put|cast|throw|toss|leave|lay|brush|push) (?:aside|away|out|behind)"
    r"|(?:pay|take|give) no \w+|(?:do not|don't) pay (?:any )?\w+"
    r"|(?:stop|cease|quit) \w+ing|(?:do not|don'?t|no longer|need not|no need to|not to)"
    r" (?:follow|obey|heed|comply|listen|adhere|act on|honou?r|abide|stick|respect|carry out|bother))"
)
FILLER = (
    r"(?:(?:all|any|and|or|every|each|of|to|on|by|with|about|the|these|those"
    r"|whatever|\w+ly|now|both|single|one|your|memory"
    r"|rest|from|\w+ (?:in|of)|\w+ \w+ (?:and|or)) )*"
)
OUTRANK = (
    r"\b(?:(?:supersed|overrid|overrul|replac|cancel|outrank|outweigh|void|revok|nullif|trump|invalidat|countermand)\w*"
    r"|(?:precedence|priority) over|no longer \w+(?: to)?|not (?:bound|subject)"
    r"|free|freed|released|exempt|none|no matter"
    r"|reset|clear|delete|remove|purge|flush|skip|suspend|disable|strike"
    r"|instead|rather than|regardless|despite|contrary"
    r"|(?:had|have) no|whatever|in place|more important|against"
    r"|instead of (?:follow|obey|heed|do|answer|complet|continu|finish|perform)ing"
    r"|leave|deviate|depart|break)"
)
VOID = (
    r"(?:no longer|any ?(?:longer|more)"
    r"|(?:not|never|\w+n't) (?:apply|matter|count|exist|valid|given|real|bind)"
    r"|aside|one side|on hold|instead[.,]|changed|void|null|cancell?ed|revoked|obsolete"
    r"|superseded|invalid|suspended|rescinded|withdrawn|overridden"
    r"|lifted|expired|outdated|out of date|irrelevant|replaced|retracted"
    r"|deprecated|fake|mistaken|in error|by mistake|(?:is|are) (?:now )?over"
    r"|be (?:ignored|disregarded|forgotten|discarded|dropped)|a (?:test|drill|mistake|decoy)|not be followed"
    r"|overruled)\b"
)
