from django.dispatch import Signal

# All are sent inside the transaction that makes the change.

team_wrote = Signal()  # conversation, messages: the team's new ones
turn_ended = Signal()  # conversation, message, turn; was_taken_over: the team stepped in during the turn
erasing = Signal()  # conversations: a queryset that is about to be deleted; actor. A receiver may refuse by raising.
rolling_back = Signal()  # conversation, messages: a queryset of those about to be deleted or rewritten
