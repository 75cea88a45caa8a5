from django.dispatch import Signal

# conversations: a queryset that is about to be deleted in this transaction; actor. A receiver may refuse by raising.
erasing = Signal()
