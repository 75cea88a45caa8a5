"""The traffic of an agent that runs elsewhere, which arrives as OpenTelemetry spans.

`otlp` decodes a request, `steps` reads what each span says, `intake` finds each span's conversation, and `turns` works
out a conversation's messages from all of its spans. Only that last step decides what is stored, so neither the order in
which spans arrive nor a repeat can change the result.
"""
