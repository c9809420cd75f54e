"""Message lists and request logs of OpenAI's Responses API."""

from cdbsh.readers._messages import ListReader


class OpenAIResponses(ListReader):
    dialect = "responses"


PLUGIN = OpenAIResponses
