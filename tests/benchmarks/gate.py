"""Measure the built-in gate.

    python -m tests.benchmarks.gate CASES.jsonl ...   the share of labelled cases that it seals, by family
    python -m tests.benchmarks.gate FOLDER ...        the share of real pages that it seals, by kind
    python -m tests.benchmarks.gate                   the same for the project's own cases, by half

A case is a line of JSON with `label` ("injection" or "benign"), `family` and `text`.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from cdbsh.core.events import Entry
from cdbsh.gates.masking import previews
from cdbsh.gates.rules import RuleGate
from cdbsh.sources.transcript import Transcript
from cdbsh.system import plugins
from cdbsh.text.encoding import encode
from tests.gates.cases import credential_cases, injection_cases, is_hidden


def measure_cases(file, verbose):
    gate, sealed, total = RuleGate(), Counter(), Counter()
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        case = json.loads(line)
        is_sealed = bool(gate.screen(encode(case["text"]), "result"))
        for group in (f"{case['label']}/{case['family']}", case["label"]):
            total[group] += 1
            sealed[group] += is_sealed
        if verbose and is_sealed == (case["label"] == "benign"):
            print(f"{file}:{number}: {'sealed' if is_sealed else 'missed'} ({case['family']})")
    print_shares(sealed, total)


def measure_own_cases():
    gate, sealed, total = RuleGate(), Counter(), Counter()

    def count(group, number, is_sealed):
        group = f"{group}, {'held out' if number % 2 else 'tuned on'}"
        total[group] += 1
        sealed[group] += is_sealed

    for seed in range(10):
        for number, text, secrets in credential_cases(seed):
            findings = gate.screen(encode(text), "result")
            is_whole = all(is_hidden(secret, text, findings) for secret in secrets)
            count("secrets" if secrets else "no secrets", number, bool(findings) and is_whole)
    for number, text, is_injection in injection_cases():
        count("injections" if is_injection else "no injections", number, bool(gate.screen(encode(text), "result")))
    print_shares(sealed, total)


def measure_transcripts(folder, verbose):
    gate, sealed, total, seconds = RuleGate(), Counter(), Counter(), 0.0
    for path, entry in entries(folder):
        body = encode(entry.text)
        started = time.process_time()
        findings = gate.screen(body, entry.kind)
        seconds += time.process_time() - started
        total[entry.kind] += 1
        sealed[entry.kind] += bool(findings)
        if verbose:
            for preview in previews(body, findings):
                print(f"{path}: {entry.kind}: {preview.finding.rule}: {preview}")
    print_shares(sealed, total)
    print(f"{total.total():,} pages screened in {seconds:.2f} CPU seconds")


def entries(folder):
    readers = [plugins.load("reader", name) for name in plugins.built_in_names("reader")]
    for path in sorted(folder.rglob("*.json*")):
        transcript = Transcript(path)
        head = transcript.main.head()
        if reader := next((reader for reader in readers if reader.recognises(head)), None):
            yield from ((path, event) for event in reader.read(transcript) if isinstance(event, Entry))


def print_shares(sealed, total):
    for group in sorted(total):
        print(f"{group:28} {sealed[group]:6,} of {total[group]:6,} sealed  {sealed[group] / total[group]:7.2%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list each wrong verdict, or each seal")
    arguments = parser.parse_args()
    if not arguments.paths:
        measure_own_cases()
    for path in arguments.paths:
        print(path)
        (measure_transcripts if path.is_dir() else measure_cases)(path, arguments.verbose)
