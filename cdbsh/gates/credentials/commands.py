"""Secrets that are handed to a command or a function."""

from collections.abc import Iterator

from cdbsh.gates.credentials.reading import (
    CHARACTER,
    LINE_REACH,
    UNLIKE_A_WORD,
    Candidate,
    CredentialRule,
    Judged,
    following,
    line_before,
    value_at,
)
from cdbsh.gates.credentials.values import among_words, as_password
from cdbsh.gates.patterns import QUOTE, Match, Pattern

# Each short option, and the programs for which it takes a password.
_PROGRAMS = {
    b"p": r"mysql\w*|mariadb[\w-]*|sshpass|mongo\w*|login|7z\w?|(?:un)?rar|cqlsh|cypher-shell|unlock-keychain|nxc",
    b"P": r"sqlcmd|bcp|(?:un)?zip|ipmitool|mosquitto_\w+|security import",
    b"a": r"(?:redis|valkey)-cli",
    b"w": r"ldap\w+|add-\w+-password",
    b"k": r"openssl|nuget",
    b"N": r"ssh-keygen",
    b"b": r"secret set",
}
_TAKES = {option: Pattern(rf"\b(?:{programs})\b[^|;&]*$") for option, programs in _PROGRAMS.items()}
_READS_A_SECRET = Pattern(
    r"sudo (?:-\w+ )*-\w*S|passwd|-stdin|with-token|\blogin\b|secrets? (?:put|set|create|versions)|env add|passphrase"
    r"|kinit|cryptsetup"
)
_STORES_A_SECRET = r"secrets? (?:set|create|put|add)|(?:create|put|update)[ -]secret|kv put|SecureString|--secret\b"
_ARGUMENT = Pattern(rf", *(){QUOTE}")
_CALL_END = Pattern(r"""["'`] *[)\]]|\n""")


def _option(text: bytes, match: Match) -> Iterator[Judged]:
    if _TAKES[match[1]].search(line_before(text, match.start())):
        value = value_at(text, match.start(2))
        yield value, as_password(value.text)


def _piped(text: bytes, match: Match) -> Iterator[Judged]:
    line = line_before(text, match.start()) + text[match.start() : match.end() + LINE_REACH].partition(b"\n")[0]
    if _READS_A_SECRET.search(line):
        value = value_at(text, match.start(match.lastindex))
        if b"chpasswd" in line:
            password = value.text.partition(b":")[2]
            value = Candidate(value.end - len(password), value.end, password)
        yield value, as_password(value.text)


def _arguments(text: bytes, match: Match) -> Iterator[Judged]:
    """The first argument is a user or a host, so only the later ones count."""
    reach = match.end() + LINE_REACH
    end = _CALL_END.search(text, match.end(), reach)
    for argument in _ARGUMENT.matches(text, match.start(), end.end() if end else reach):
        value = value_at(text, argument.start(1))
        yield value, among_words(value.text, as_password(value.text))


RULES = (
    CredentialRule(
        "command-password",
        marker=rf" -([{b''.join(_PROGRAMS).decode()}]) ?(){UNLIKE_A_WORD}",
        read=_option,
        fires=["mysql -u root -p«<pw>» shop", "sshpass -p '«<symbols>»' ssh box", "redis-cli -a «<pw>» ping"],
        passes=["mkdir -p <pw>", "mysql -u root -p shop2", "docker login && docker run -p 80:80 app"],
    ),
    CredentialRule(
        "command-login",
        marker=rf" (?:-[uUa]|--user|--auth)[ =]?(?:{QUOTE})?[\w.@-]+[:%,](){UNLIKE_A_WORD}",
        read=following(as_password, after=r"\b(?:curl|https?|smbclient|lftp|xh)\b"),
        fires=["curl -u deploy:«<pw>» https://example.com"],
        passes=["docker run -u 1000:1000 app", "curl -u deploy:$PASSWORD https://example.com"],
    ),
    CredentialRule(
        "command-argument",
        marker=r"(?:(?:vault login|SecureString(?: -String)?|AUTH|(?:add_user|change_password|net user|wpa_passphrase)"
        rf" \S+|htpasswd -\w*b\w* (?:\S+ )?\S+) | /p:)(){UNLIKE_A_WORD}",
        read=following(as_password),
        fires=["htpasswd -bc users ana «<pw>»", "rabbitmqctl add_user ana «<pw>»"],
        passes=["vault login -method=oidc2", "htpasswd -c users ana2024"],
    ),
    CredentialRule(
        "stored-secret",
        marker=r"(?:--(?:body|value|secret-string)[ =]|--from-literal[ =][\w.-]+="
        r"|(?:--secret|secrets set) [^\s=-]+[ =]|kv put \S+ \w+=)"
        rf"(){UNLIKE_A_WORD}",
        read=following(as_password, after=_STORES_A_SECRET),
        fires=["gh secret set DEPLOY --body '«<40>»'", "kubectl create secret generic a --from-literal=b=«<pw>»"],
        passes=["gh pr comment --body '<40>'", "kubectl create configmap a --from-literal=b=<pw>"],
    ),
    CredentialRule(
        "piped-password",
        marker=rf"(?:echo|printf)(?: -n| .%s(?:\\+n)?.)? ()(?:{QUOTE})?{CHARACTER}+(?:{QUOTE})? *\|"
        rf"|<<< ?(){UNLIKE_A_WORD}",
        read=_piped,
        fires=["echo '«<pw>»' | sudo -S reboot", "echo ana:«<pw>» | chpasswd", "sudo -S reboot <<< «<pw>»"],
        passes=["echo '<pw>' | wc -c", "echo $PASSWORD | docker login --password-stdin"],
    ),
    CredentialRule(
        "login-call",
        marker=r"(?i:log_?in|sign_?in\w*|auth|authenticate|connect(?:ion)?|credentials?|PDO|mysqli|bind(?:_s)?)"
        rf"(?: ?[=:] ?)?[(\[](?:{QUOTE}|[$\w]+, *{QUOTE})",
        read=_arguments,
        fires=['smtp.login("bot@example.com", "«<pw>»")', "get(url, auth=('ana', '«<chosen>»'))"],
        passes=['login("ana", "password123")', 'connect(host, "db2.example.com")'],
    ),
)
