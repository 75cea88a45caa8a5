from ulid import ULID


def new_id(prefix: str) -> str:
    """Ids sort by the time that they were made, which is how lists are ordered and paged."""
    return f"{prefix}_{str(ULID()).lower()}"
