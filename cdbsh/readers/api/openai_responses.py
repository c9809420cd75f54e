"""Message lists and request logs of OpenAI's Responses API."""

from cdbsh.readers.common.messages.lists import ListReader


class OpenAIResponses(ListReader):
    dialect = "responses"


PLUGIN = OpenAIResponses
