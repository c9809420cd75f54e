"""Message lists and request logs of OpenAI's Chat Completions API, and messages that could be of any API."""

from cdbsh.readers._messages import ListReader


class OpenAIChat(ListReader):
    dialect = "chat"


PLUGIN = OpenAIChat
