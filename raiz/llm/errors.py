from collections.abc import Collection
from enum import StrEnum


class Failure(StrEnum):
    """Why one turn or one result could not be had. Other work goes on."""

    TIMEOUT = "TIMEOUT"
    TOOL_ERROR = "TOOL_ERROR"
    TOOL_LOOP = "TOOL_LOOP"
    MODEL_ERROR = "MODEL_ERROR"
    ENDPOINT_ERROR = "ENDPOINT_ERROR"
    HISTORY_UNSUPPORTED = "HISTORY_UNSUPPORTED"
    CONTEXT_TOO_LONG = "CONTEXT_TOO_LONG"
    JUDGE_ERROR = "JUDGE_ERROR"
    RECORDING_MISSING = "RECORDING_MISSING"
    CHECK_INVALID = "CHECK_INVALID"
    SIMULATION_BROKEN = "SIMULATION_BROKEN"
    INTERRUPTED = "INTERRUPTED"
    SOURCE_DELETED = "SOURCE_DELETED"
    INTERNAL = "INTERNAL"


class Outage(StrEnum):
    """Why no call can succeed until someone mends it."""

    UNAUTHORIZED = "MODEL_UNAUTHORIZED"
    NOT_FOUND = "MODEL_NOT_FOUND"
    QUOTA = "MODEL_QUOTA"
    UNAVAILABLE = "MODEL_UNAVAILABLE"
    # Of an agent that runs elsewhere.
    ENDPOINT_UNAVAILABLE = "ENDPOINT_UNAVAILABLE"
    ENDPOINT_UNAUTHORIZED = "ENDPOINT_UNAUTHORIZED"
    ENDPOINT_NOT_ALLOWED = "ENDPOINT_NOT_ALLOWED"
    OTHER_RELEASE = "OTHER_RELEASE"


class Passing(StrEnum):
    """Why one attempt failed, when the next may not."""

    RATE_LIMITED = "RATE_LIMITED"
    SERVER_ERROR = "SERVER_ERROR"
    UNREACHABLE = "UNREACHABLE"
    UNREADABLE = "UNREADABLE"


class Failed(Exception):
    def __init__(self, code: Failure, detail: str = "") -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail  # May quote a provider, so it is shown with the result and never logged.


class ProviderDown(Exception):
    def __init__(self, code: Outage, model: str, timed_out: Collection[object] = ()) -> None:
        super().__init__(code)
        self.code = code
        self.model = model  # For a deployment, what came from it.
        self.timed_out = timed_out  # If timeouts made the outage: what each of those calls was `working_on`.


class PassingFault(Exception):
    """A rate limit, a 5xx or a dropped connection. It never leaves the model layer."""

    def __init__(self, code: Passing, retry_after: float = 0) -> None:
        super().__init__(code)
        self.code = code
        self.is_rate_limit = code is Passing.RATE_LIMITED
        self.retry_after = retry_after
