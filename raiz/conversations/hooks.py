"""What the packages above this one must do when a conversation changes.

Each app adds its functions as it loads, so they run in the order of `INSTALLED_APPS`. They run in the transaction that
makes the change, and an error in one undoes it.
"""

from collections.abc import Callable

from django.db.models import QuerySet

from raiz.conversations.models import Conversation, Message
from raiz.runtime.turn import Turn

# The team's messages that were just stored or rewritten.
after_team_wrote: list[Callable[[Conversation, list[Message]], None]] = []
# The messages that are about to be deleted or rewritten.
before_taking_back: list[Callable[[Conversation, QuerySet[Message]], None]] = []
# The stored message of a turn, the turn, and whether the team took the conversation over while it lasted.
after_turn: list[Callable[[Conversation, Message, Turn, bool], None]] = []
