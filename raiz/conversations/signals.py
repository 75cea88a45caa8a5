from django.dispatch import Signal

# All are sent inside the transaction that makes the change.

team_wrote = Signal()  # conversation, messages: the team's new ones
erasing = Signal()  # conversations: a queryset that is about to be deleted; actor. A receiver may refuse by raising.
rolling_back = Signal()  # conversation, messages: a queryset of its last ones, about to be deleted
