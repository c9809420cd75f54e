"""Words that developers use for one another. A question often has one of them where its answer has another."""

# A group is parted from the next by a comma. Each word stands for all that start with it, if it has four letters.
_GROUPS = """
delet remov drop eras purg, creat add generat introduc, chang modif edit updat alter, renam name, replac swap switch,
fix repair resolv solv, revert undo rollback restor, sav stor persist writ, keep kept retain preserv,
start begin launch spawn, stop halt abort cancel kill, finish complet done, retry retri attempt, wait delay sleep,
skip bypass ignor omit suppress, forbid prohibit disallow ban never, allow permit enabl,
reject refus declin deny denied, simplif reduc shrink, ticket issu task bead,
check verif validat test, show display render print, hide hidden collaps fold, truncat cut trim shorten,
fetch download pull retriev, send upload push post, load read open, search find lookup grep, select choos pick chose,
merg combin join concat, split separat divid, copy copi duplicat clon repeat, mov relocat, sort order sequenc,
overwrit clobber overrid, install setup, build compil, call invok, click tap press, log record, warn notic alert,
suggest propos recommend consider, requir must need, watch monitor poll, import includ, reus shar, compar diff,
pars decod deserializ, cach memoiz, block lock stuck hang, crash panic died, detect notic discover,
error fail exception broke, bug issu problem flaw defect, caus reason becaus,
folder director dir, file document, doc documentation readme guid, repo repositor project codebas,
config setting option preferenc, flag option argument arg, param argument arg, function func method helper,
variabl var field, field attribut propert column, constant const, librar packag dependenc modul, databas db sql sqlite,
messag msg text notic, label titl caption, endpoint rout url api, link url href, id identifi uuid, hash sha digest,
conversation session chat, transcript log histor, child subagent worker, assistant agent, model llm, reviewer review,
snapshot checkpoint, trunk main master, temporar temp tmp, plan roadmap, summar recap overview, result output outcom,
terminal consol tty shell, command cmd cli, program tool app, executabl binar cli, script sh, environment env,
linter lint, stylesheet css styl, colour color, theme schem, icon logo imag, pictur imag screenshot, button btn toggl,
dialog modal popup, screen page view panel, layout view, tree hierarch, indent nest, shortcut key keyboard hotkey,
status state phase, stage phase step, limit max cap ceiling, minimum min least, default fallback, size length len width,
timeout deadlin, expir ttl lifetim, interval frequenc every, schedul cron, duration elaps took, time timestamp date,
cost pric usd, speed performanc fast slow, count total number, empty blank nothing, missing absent, unused dead,
stale outdat obsolet, old previous legacy, newest latest recent, big larg huge, small tiny, singl one only,
parallel concurrent simultaneous, flaky intermittent race, fake mock stub, placeholder stub, uncommitted pending dirty,
login signin auth, logout signout, password secret credential, token key, permission access, notification event,
user human person, vendor provider, sourc origin, destination target, prod production, postpon defer later,
separator delimit, archiv zip tar compress, corrupt broken invalid malform, e2e end integration, pr pull
"""
SHORTEST_PREFIX = 4


def synonyms(word: str) -> list[str]:
    """The stems of the words that may stand for this one."""
    stems = [word, word.removesuffix("s"), *(word[:end] for end in range(SHORTEST_PREFIX, len(word)))]
    groups = (group.split() for group in _GROUPS.split(",") if word[:3] in group)
    alike = [stem for group in groups if not set(group).isdisjoint(stems) for stem in group]
    return [stem for stem in dict.fromkeys(alike) if stem not in stems]
