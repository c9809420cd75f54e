import random

import pytest

from cdbsh.gates.leftovers import leftovers
from cdbsh.gates.people import People
from tests.sessions import fake_secret


def replaced(text, *folders):
    people = People(*folders)
    people.learn(text.encode())
    once = people.replaced(text.encode())
    assert people.replaced(once) == once
    return once.decode()


@pytest.mark.parametrize(
    "text",
    [
        "/Users/{}/src and file:///Users/{}",
        r"C:\Users\{}\app, C:\\Users\\{}\\app and /mnt/c/Users/{}/app",
        r"first\n/home/{}/.ssh",
        "/home/{}/.claude/projects/-home-{}-src-app",
        "HOME=/home/{}\nUSER={}\nuid=501({}) ~{}/x",
        "/Users/{}/a\n-rw-r--r--@ 1 {} staff notes\n{}@laptop %\n{}\n",
    ],
)
@pytest.mark.parametrize("name", ["kim", "kimberlee", "k.quill"])
def test_an_owner_has_one_stand_in(text, name):
    assert replaced(text.replace("{}", name)) == text.replace("{}", "user1")


def test_the_sessions_owner_is_replaced_as_a_word_too():
    assert replaced("on Kimberlee/fix, by kimberlee_q", "/home/kimberlee/app") == "on user1/fix, by user1_q"


def test_an_owner_is_replaced_where_only_a_flattened_path_spells_the_name():
    assert replaced("in -Users-k-quill-app", "/Users/k.quill/app") == "in -Users-user1-app"


def test_an_address_on_the_line_after_a_url_is_no_part_of_it():
    assert replaced("https://host.test\nkim@mail.test") == "https://host.test\nperson1@example.com"


def test_addresses_are_replaced_consistently():
    text = r"<kim@mail.test>, b.c+d@x.co.uk\nKim@mail.test."
    assert replaced(text) == r"<person1@example.com>, person2@example.com\nperson1@example.com."


@pytest.mark.parametrize(
    "text",
    [
        "max(a, b) is the max",
        "src/home/components/page.tsx and https://site.test/home/about",
        "/home/runner/work, /home/$USER/x, /Users/<name>/x and /Users/Shared/x",
        "git@github.com:a/b.git noreply@anthropic.com a@example.com icon@2x.png left-pad@1.3.0",
        "+@pytest.mark.slow\\n@pytest.fixture postgres://app:app@db.internal/app",
    ],
)
def test_what_names_nobody_stays(text):
    assert replaced(text, "/Users/max/app") == text


def test_only_random_looking_strings_are_listed_and_each_once():
    odd = "k3J9" + fake_secret(1, 24)
    plain = f"{'3fa9c1d2e7' * 4} toolu_{odd}x TestRefundFeeIsChargedOnce2 0b9e6f2a-41c7-4d58-9a3e-7c1d2f8b6e05"
    assert leftovers([(0, plain.encode()), (3, f"a {odd}.".encode()), (5, odd.encode())]) == [(3, odd)]


def test_generated_paths_are_no_leftovers():
    name = random.Random(1).randbytes(19).hex()
    assert leftovers([(0, f"cache/{name}".encode())])
    assert not leftovers([(0, f".git/objects/4e/{name} /private/var/folders/zq/{name[:30]}/T/out".encode())])
