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


@pytest.mark.parametrize(
    ("written", "hour"),
    [
        ("8:15 de la noche", 20),
        ("12:15 de la noche", 0),
        ("1:15 de la madrugada", 1),
        ("9:15 DE LA MAÑANA", 9),
        ("12:15 del mediodía", 12),
        ("1:15 del mediodía", 13),
        ("12:15 m.", 12),
        ("12:15 de la tarde", 12),
        ("7:15 da noite", 19),
        ("7:15 da manhã", 7),
        ("3:15 in the afternoon", 15),
        ("12:15 a.m.", 0),
    ],
)
def test_a_part_of_the_day_settles_the_hour(read, written, hour):
    time = datetime(2026, 12, 20, hour, 15, tzinfo=BOGOTA)
    assert parse_time(f"20/12/2026 {written}", "dmy", BOGOTA) == time
    for line in (f"20/12/26 {written} - Eva: Hola", f"[{written}, 20/12/2026] Eva: Hola"):
        [message] = read("a.txt", line, {"business": "Eva"}).messages
        assert (message["text"], datetime.fromisoformat(message["sentAt"])) == ("Hola", time)
