from hypothesis import given, settings
from hypothesis import strategies as st

from cdbsh.gates.chain import Chain
from cdbsh.image.ingest.screening import Screening
from tests.sessions import INJECTION, Transcript, fake_secret

TEXTS = ["All is well.", f"DB_PASSWORD={fake_secret()}", f"It took {fake_secret()}.", INJECTION, INJECTION[20:]]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(TEXTS)), min_size=2, max_size=6))
def test_a_session_screened_as_it_grows_has_the_seals_of_one_screened_at_once(attach, steps):
    session = Transcript()
    for is_own, text in steps:
        session.reply(text) if is_own else session.run("cat notes", text)
    image, gate, earlier = attach(session).raw, Chain(), None
    for count in range(1, len(image.pages) + 1):
        table, screening = image.table._replace(pages=image.table.pages[:count], seals={}), Screening(gate, earlier)
        for page in table.pages:
            screening.see(page.digest, page.kind, image.swap.get(page.digest))
        earlier = screening.sealed(table, image.swap)
    assert earlier.seals == image.table.seals
