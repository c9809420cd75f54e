"""Message lists and request logs of Anthropic's Messages API."""

from cdbsh.readers.common.messages.lists import ListReader


class Anthropic(ListReader):
    dialect = "anthropic"
    has_cache_marks = True


PLUGIN = Anthropic
