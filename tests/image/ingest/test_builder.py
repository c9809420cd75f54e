from tests.sessions import Transcript, fake_secret


def test_a_label_that_was_cut_says_so(attach):
    session = Transcript("word " * 22)
    session.reply("word " * 23)
    assert [page.label[-5:] for page in attach(session).image.pages] == [" word", "word…"]


def test_a_label_that_was_cut_inside_a_credential_shows_none_of_it(attach):
    password, session = fake_secret(), Transcript()
    for lead in range(74, 96):
        session.reply(f"{'x' * lead} DB_PASSWORD={password} and so on")
    labels = [page.label for page in attach(session).image.pages]
    assert not [label for label in labels if f"={password[:1]}" in label]
