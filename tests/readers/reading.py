"""Running a reader on a file, and picking out what it yields."""

import json
from pathlib import Path

from cdbsh.core.events import Entry
from cdbsh.readers.detect import reader_for
from cdbsh.sources.transcript import Transcript

FIXTURES = Path(__file__).parents[2] / "fixtures/formats"


class Reading:
    def __init__(self, path):
        self.transcript = Transcript(path)
        self.format, reader = reader_for(self.transcript.main)
        self.events = list(reader.read(self.transcript))

    def of(self, event_type):
        return [event for event in self.events if isinstance(event, event_type)]

    def entries(self, kind):
        return [entry for entry in self.of(Entry) if entry.kind == kind]

    def texts(self, kind):
        return [entry.text for entry in self.entries(kind)]

    def order(self):
        return [getattr(event, "kind", type(event).__name__) for event in self.events]

    def first(self, text):
        return next(entry for entry in self.of(Entry) if entry.text == text)


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
