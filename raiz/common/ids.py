from ulid import ULID, PureRandomPolicy, ULIDGenerator

# The default generator counts up within a millisecond, which would give two series the same stem.
_STEMS = ULIDGenerator(policy=PureRandomPolicy())


def new_id(prefix: str) -> str:
    """Ids sort by the time that they were made, which is how lists are ordered and paged."""
    return f"{prefix}_{str(ULID()).lower()}"


def new_ids(prefix: str, count: int) -> list[str]:
    """A series in order, for the cost of one id. Among other ids it sorts only by the millisecond."""
    digits = len(f"{count:x}")
    stem = f"{prefix}_{str(_STEMS.generate()).lower()[:-digits]}"
    return [f"{stem}{number:0{digits}x}" for number in range(count)]
