"""Dates as people and spreadsheets write them. Whether the day or the month comes first is never guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache, partial

from babel.dates import get_day_names, get_month_names
from dateutil import parser
from django.utils.translation import gettext as _

from raiz.imports.readers.items import ImportQuestion, ReadOptions

NUMERIC = re.compile(r"(?<![\d:.])(\d{1,4})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?!\d)\.?")
# What follows a time on a 12-hour clock, in Spanish, Portuguese and English.
DAY_PERIOD = r"""[ap]\.?\s?m\b\.? | m\.(?!\w)
    | (?:de\sla|del?|d[ao]|in\sthe|at)\s(?:madrugada|mañana|manhã|tarde|noche|noite|morning|afternoon|evening|night)
    | (?:(?:de\sla|del|d[ao])\s)?(?:mediod[ií]a|medianoche|meio-dia|meia-noite|noon|midnight)"""
TWELVE_HOUR_TIME = re.compile(rf"(?<![\d:])(\d\d?)((?:[:.]\d\d){{0,2}})\s*({DAY_PERIOD})", re.IGNORECASE | re.VERBOSE)
MIDNIGHT = re.compile(r"[ T]0?0:00(:00)?$")
NUMBER = re.compile(r"\d{5}([.,]\d+)?|\d{9,10}(\.\d+)?|\d{12,13}")
SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
LANGUAGES = ("en", "es", "pt")


def _month_names(month: int) -> tuple[str, ...]:
    names = [get_month_names(locale=language)[month] for language in LANGUAGES]
    return *names, *(name[:3] for name in names), *(["sept"] if month == 9 else [])


class Names(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "de", "del", "las", "la", "klo", "hrs", "hs"]
    MONTHS = [_month_names(month) for month in range(1, 13)]  # type: ignore[misc]
    # Spanish days are not shortened: "mar" is a month.
    WEEKDAYS = [(*names, get_day_names(locale="es")[day]) for day, names in enumerate(parser.parserinfo.WEEKDAYS)]  # type: ignore[misc]


PARSER = parser.parser(Names())


class DateOrder:
    """Watches a file's dates, and tells what they prove."""

    def __init__(self) -> None:
        self.proven: set[str] = set()
        self.doubtful = ""  # A date that reads both ways.

    def see(self, text: str) -> None:
        if (date := NUMERIC.search(text)) and len(date[1]) <= 2:
            first, second = int(date[1]), int(date[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                self.proven.add("dmy" if first > 12 else "mdy")
            elif first != second and max(first, second) <= 12:
                self.doubtful = self.doubtful or date[0]

    def question(self, options: ReadOptions) -> ImportQuestion | None:
        if len(self.proven) > 1:
            prompt = _("Some dates have the day first, and some the month. Which are right?")
        elif self.doubtful and not self.proven:
            prompt = _("Does the date %(date)s have the day or the month first?") % {"date": self.doubtful}
        else:
            return None
        return options.ask("dateOrder", prompt, {"dmy": _("Day first (31/12)"), "mdy": _("Month first (12/31)")})

    def settled(self, options: ReadOptions) -> str:
        """Only once the question, if there is one, has its answer."""
        return next(iter(self.proven)) if len(self.proven) == 1 else options.answers.get("dateOrder", "dmy")


def parse_time(text: str, order: str, zone: tzinfo) -> datetime | None:
    """None for what is not a date between the years 1970 and 2200."""
    try:
        time = _parse(" ".join(text.split()), order)
    except (ValueError, OverflowError):
        return None
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC) if 1970 < time.year < 2200 else None


def hour_of_day(hour: int, period: str) -> int:
    """8 "de la noche" is 20, but 12 and 1 "de la noche" are 0 and 1."""
    period = period.lower()
    if hour > 12:
        return hour
    if re.search("noche|noite|night", period):
        return hour % 12 + (12 if 6 <= hour < 12 else 0)
    if re.search(r"mediod|meio|\bnoon|^m\.", period):
        return hour if hour >= 10 else hour + 12
    return hour % 12 + (12 if re.search("^p|tarde|afternoon|evening", period) else 0)


def joined_stamp(date: str, time: str) -> str:
    """A date and a time from two columns. The date may bring a time of its own, or a midnight that means none."""
    day = MIDNIGHT.sub("", date) if time else date
    return day if ":" in day else f"{day} {time}".strip()


def not_a_date(text: str) -> str:
    return _("%(text)r is not a date. Write it like 2026-12-31 14:05.") % {"text": text[:60]}


def _parse(text: str, order: str) -> datetime:
    if len(text) > 80:
        raise ValueError(text)
    if NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    text = NUMERIC.sub(lambda date: _iso_date(date[1], date[3], date[4], order), text, count=1)
    try:
        return datetime.fromisoformat(text.replace(", ", " "))
    except ValueError:
        return _parse_words(text)


def _parse_words(text: str) -> datetime:
    text = TWELVE_HOUR_TIME.sub(_on_24_hours, text).replace(" a la", " la")
    text = re.sub(r"(GMT|UTC)(?=[+-])", "", text)  # dateutil would read GMT-5 as five hours ahead.
    read = partial(PARSER.parse, text, tzinfos=_zone)
    time: datetime = read(default=SPREADSHEET_EPOCH)
    # What the text leaves out comes from the default, so a second default tells a whole date from a part of one.
    if (time.month == 12 or time.day >= 28) and time != read(default=SPREADSHEET_EPOCH.replace(month=1, day=1)):
        raise ValueError(text)
    return time


def _on_24_hours(time: re.Match[str]) -> str:
    return f"{hour_of_day(int(time[1]), time[3]):02}{time[2].replace('.', ':') or ':00'} "


@lru_cache(maxsize=1024)
def _iso_date(first: str, second: str, third: str, order: str) -> str:
    if len(first) == 4:
        year, month, day = int(first), int(second), int(third)
    else:
        year = int(third) if len(third) == 4 else 2000 + int(third)
        day, month = map(int, (first, second) if order == "dmy" else (second, first))
    if month > 12:  # dateutil would swap it with the day.
        raise ValueError(month)
    return f"{year:04}-{month:02}-{day:02}"


def _from_number(number: float) -> datetime:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    if number < 1e5:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    return datetime.fromtimestamp(number if number < 1e11 else number / 1000, UTC)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:  # "CST" is a different zone in Mexico, Cuba and China.
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
