"""The command lines that the simulated agents choose from. `old` is a file that exists, and `other` may not."""

LOOKS = ["cat {old}", "sed -n '{first},{last}p' {old}", "nl -ba {old} | sed -n '{first},99p'"]

# Their effect can be followed.
TAME = [
    "cat > {other} <<'END'{body}",
    "cat >> {other} <<'END'{body}",
    "cat <<END > {other}{body}",
    "tee {other} <<'END'{body}",
    "(cd {sub} && cat > a.py <<'END'{body})",
    "git add -A && git commit -qm work",
]

# They name the files that they change.
NAMING = [
    "sed -i 's/shared/{word}/' {old}",
    "sed -i 1d {old}",
    "sed -i 1d {a} && mv {a} {b}",
    "echo {word} >> {other}",
    "sort -o {old} {old}",
    "tee {old} {other} <<'END'{body}",
    "cat <<'END' | tee -a {other}{body}",
    "rm {other}",
    "rm -f {other}",
    "rm {old} && cat > {old} <<'END'{body}",
    "grep -q shared {old} && rm {old}",
    "mv {old} {other}",
    "mv {a} {b} 2>/dev/null; true",
    "mv {old} {sub}/",
    "mv {a} t.py && mv {b} {a} && mv t.py {b}",
    "mv {a} {b} && cat > {a} <<'END'{body}",
    "cat > draft.py <<'END'{body}mv draft.py {b}",
    "cat >> {a} <<'END'{body}mv {a} {b}",
    "cp {old} {other}",
    "cp {old} {sub}",
    "cp {old} {other} && rm {old}",
    "(cd missing 2>/dev/null; cat > c.py <<'END'{body})",
    "(cd missing 2>/dev/null && cat > c.py <<'END'{body}); true",
    "(test -d missing && cd {sub}; cat > c.py <<'END'{body})",
    "(if test -d missing; then cd {sub}; fi; rm a.py)",
    "git mv {old} {other}",
    "git rm -qf {old}",
    "git checkout -- {old}",
    "git restore {old}",
    "git add {old}",
    "git commit -qam work",
    "git status --short",
]

OPAQUE = [
    "git stash -q",
    "git stash pop -q",
    "git reset -q --hard",
    "git checkout -q -- .",
    "git clean -qf",
    "sed -n '1,2w '{other} {old}",
    'for name in {old}; do echo {word} >> "$name"; done',
    "rm {sub}/*.py",
    "awk '{{ print > \"c.py\" }}' {old}",
]
