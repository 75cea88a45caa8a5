MAX_MESSAGES = 10_000  # In a conversation that is posted or imported.
