"""Message lists and request logs of Anthropic's Messages API."""

from cdbsh.readers._messages import ListReader


class Anthropic(ListReader):
    dialect = "anthropic"


PLUGIN = Anthropic
