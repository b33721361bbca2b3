"""How much of what was sent has yet to reach the terminal.

SSH and the network take megabytes without pushing back. So the terminal is asked for its status
now and then, and its answer shows that all that was sent before the question has arrived.
"""

QUESTION = b"\x1b[5n"
ANSWER = b"\x1b[0n"

# Two seconds of a 9,600 bit/s line, and about two steps of an animation at 80 by 24.
_MOST_ON_THE_WAY = 2400


class FlowControl:
    """A terminal that has never answered is never waited for."""

    def __init__(self) -> None:
        self.answers = False
        self.pending = False
        """A question is on its way, or its answer."""
        self._before_question = self._since_question = 0

    @property
    def behind(self) -> bool:
        on_the_way = self._before_question + self._since_question
        return self.answers and self.pending and on_the_way >= _MOST_ON_THE_WAY

    def counted(self, data: bytes) -> bytes:
        """`data` as it is to be sent: with a question after it, if one is due."""
        self._since_question += len(data)
        if self.pending or (self.answers and self._since_question < _MOST_ON_THE_WAY // 2):
            return data
        self.pending, self._before_question, self._since_question = True, self._since_question, 0
        return data + QUESTION

    def receive(self) -> None:
        self.answers, self.pending = True, False
