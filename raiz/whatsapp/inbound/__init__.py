"""From Meta to a conversation, in this order:

1. `webhooks` checks the signature of a call and stores what it says, which `events` and `texts` read from its payload.
2. `dispatch` takes the stored events in the order in which they happened.
3. `messages` puts each live message in its conversation, and `history` stores the chats from before the connection.
4. `voice_notes` adds the words of an audio to its message.
"""
