"""Every rule is held to its examples, and the index to the rules."""

import json
import random
from pathlib import Path

import pytest

from cdbsh.core.verdict import MASK, is_rule_name
from cdbsh.gates import index, rules
from cdbsh.gates.credentials.vendors import VENDORS
from cdbsh.gates.cues import rules_for
from cdbsh.gates.disguises import layers
from cdbsh.gates.masking import mask
from cdbsh.text.encoding import encode
from tests.gates.cases import credential_cases, injection_cases
from tests.gates.examples import filled
from tests.tools import gate_index

RULES = [rule for _, rule in gate_index.all_rules()]


def examples(kind):
    return [
        pytest.param(rule, *filled(example, random.Random(2)), id=f"{rule.name}-{number}")
        for rule in RULES
        for number, example in enumerate(getattr(rule, kind))
    ]


def test_the_index_is_current():
    current = gate_index.INDEX.read_text(encoding="utf-8") == gate_index.text()
    assert current, "a rule changed: run `python -m tests.tools.gate_index`, which gives the gate its new version"


def test_the_version_follows_rules_and_not_remarks():
    source = 'RULE = Rule(f"a{B}c", fires=["x"])'
    remarked = '"""About it."""\nRULE = Rule(\n    f"a{B}" "c",  # why\n    fires=["y"],\n)'
    assert gate_index.version([source]) == gate_index.version([remarked])
    assert gate_index.version([source]) != gate_index.version([source.replace("c", "d")])


def test_every_rule_has_a_name_of_its_own_and_both_kinds_of_example():
    names = [*(rule.name for rule in RULES), *VENDORS, *index.DISGUISES]
    assert len(set(names)) == len(names)
    assert all(map(is_rule_name, names))
    assert all(rule.fires and rule.passes for rule in RULES)


@pytest.mark.parametrize(("rule", "text", "marked"), examples("fires"))
def test_an_example_fires_on_what_is_marked(rule, text, marked, gate, sealed):
    assert sealed(text) == marked
    findings = gate.screen(encode(text), "result")
    assert not gate.screen(mask(encode(text), [(found.start, found.end) for found in findings]), "result")


@pytest.mark.parametrize(("rule", "text", "marked"), examples("passes"))
def test_an_example_passes(rule, text, marked, sealed):
    assert sealed(text) == marked == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_finds_something_that_no_other_does(rule, gate, monkeypatch):
    monkeypatch.setattr(rules, "rules_for", lambda cues: rules_for([name for name in cues if name != rule.name]))
    texts = [filled(example, random.Random(2))[0] for example in rule.fires]
    assert not all(gate.screen(encode(text), "result") for text in texts)


def test_the_mask_is_never_a_finding(sealed):
    for rule in RULES:
        for example in rule.fires:
            before, _, rest = example.partition("«")
            if "«" not in rest:
                assert not sealed(filled(before + MASK + rest.partition("»")[2], random.Random(2))[0]), rule.name


def test_verdicts_are_the_same_without_cues(gate, monkeypatch):
    rng = random.Random(3)
    tuned_on = Path(__file__).with_name("injections").joinpath("cases.jsonl").read_bytes().splitlines()
    texts = [
        *(filled(example, rng)[0] for rule in RULES for example in (*rule.fires, *rule.passes)),
        *(text for _, text, _ in (*credential_cases(), *injection_cases())),
        *(json.loads(line)["text"] for line in tuned_on[::3]),
    ]
    with_cues = [gate.screen(encode(text), "result") for text in texts]
    cues_in, every_rule = layers.cues_in, [rule.name for rule in RULES]
    monkeypatch.setattr(layers, "cues_in", lambda text, phrases: [*cues_in(text, phrases), *every_rule])
    assert [gate.screen(encode(text), "result") for text in texts] == with_cues


def test_spliced_examples_give_spans_on_character_boundaries(gate):
    rng = random.Random(4)
    texts = [filled(example, rng)[0] for rule in RULES for example in rule.fires]
    for _ in range(400):
        pieces = [text[rng.randrange(8) : rng.randrange(8, 120)] for text in rng.sample(texts, 4)]
        body = encode(rng.choice(["", " ", "\n", "\\", '"', "é"]).join(pieces))
        for finding in gate.screen(body, "result"):
            assert body[finding.start : finding.end].decode()


@pytest.mark.parametrize("kind", ["result", "prompt"])
def test_a_handful_is_never_cleared_if_one_of_it_has_a_finding(gate, kind):
    rng = random.Random(5)
    neighbours = [b"", b"ok", b"ends in a backslash \\", b'an open "quote', b"```", b"For example:"]
    assert gate.clears(neighbours, kind)
    texts = [
        *(filled(example, rng)[0] for rule in RULES for example in rule.fires),
        *(text for _, text, _ in (*credential_cases(), *injection_cases())),
        "again " * 200,
    ]
    for body in (body for body in map(encode, texts) if gate.screen(body, kind)):
        assert not gate.clears([*rng.sample(neighbours, 2), body, *rng.sample(neighbours, 2)], kind)
