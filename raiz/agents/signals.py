from django.dispatch import Signal

deleting_agent = Signal()  # agent. Sent under the agent's lock, before anything of it is gathered or deleted.
