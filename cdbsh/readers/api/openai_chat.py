"""Message lists and request logs of OpenAI's Chat Completions API, and messages that could be of any API."""

from cdbsh.readers.common.messages.lists import ListReader


class OpenAIChat(ListReader):
    dialect = "chat"
    has_cache_marks = True


PLUGIN = OpenAIChat
