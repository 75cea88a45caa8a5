from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.imports.readers.dates import parse_time

BOGOTA = ZoneInfo("America/Bogota")


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04 15:00",
        "2026/3/4 15:00:00",
        "2026-03-04T20:00:00Z",
        "2026-03-04 14:00 -0600",
        "2026-03-04 15:00 GMT-5",
        "4/3/26, 3:00\u202fp.\xa0m.",
        "04.03.2026 15:00",
        "04-03-2026 3:00 PM",
        "4 mar 2026 15:00",
        "04-mar-26 15:00",
        "miércoles, 4 de marzo de 2026 a las 3:00 p. m.",
        "March 4, 2026 3:00 PM",
        "46085,625",
        "1772654400",
        "1772654400000",
    ],
)
def test_one_time_is_read_in_every_spelling(text):
    assert parse_time(text, "dmy", BOGOTA) == datetime(2026, 3, 4, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["ayer", "15:00", "4 de marzo", "marzo 2026", "30/02/2026", "3/14/2026 3:00 PM", "2026-03-04 15:00 CST", "7"],
)
def test_what_is_not_a_whole_date_is_never_completed_by_a_guess(text):
    assert parse_time(text, "dmy", BOGOTA) is None


@settings(derandomize=True, deadline=None)
@given(
    st.datetimes(datetime.fromisoformat("2001-01-01"), datetime.fromisoformat("2040-01-01"), timezones=st.just(UTC)),
    st.sampled_from([("dmy", "%d/%m/%y %H:%M"), ("mdy", "%m/%d/%Y, %I:%M %p"), ("mdy", "%d %B %Y %H:%M")]),
)
def test_a_written_time_reads_back(time, spelling):
    order, pattern = spelling
    assert parse_time(time.strftime(pattern), order, UTC) == time.replace(second=0, microsecond=0)
