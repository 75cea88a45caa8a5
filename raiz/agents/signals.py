from django.dispatch import Signal

deleting_agent = Signal()  # agent. Sent under the agent's lock, in each transaction that deletes part of it.
