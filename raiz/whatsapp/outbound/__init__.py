"""From a conversation to the contact, in this order:

1. `replies` has the agent take its turn.
2. `outbox` queues the reply, or a person's message, as the `bubbles` that WhatsApp takes.
3. `sender` gives each bubble to Meta.
4. `statuses` records what Meta says became of it.

`takeovers` stops the agent when a person steps in, and starts it again.
"""
