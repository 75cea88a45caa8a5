"""Finds the numbers that may be a phone or a document, however they are typed, and leaves dates and readings alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LEAST_DIGITS = 7
PHONE_DIGITS = 10
LONGEST_PREFIX = len("00521")

_SPACE = r" \t\xa0\u2000-\u200f\u202a-\u202f\u2060"
_DASH = r"\-\u2010-\u2015\u2212"
_THOUSANDS = r".,'\u2019\u00b4"
_DATE_OR_READING = rf"""(?:
      \d{{4}}[-/]\d\d[-/]\d\d | [0-3]?\d[-./ ][0-3]?\d[-./ ](?:19|20)\d\d | (?:19|20)\d\d[{_DASH}/](?:19|20)\d\d
    | \d\d?:\d\d (?::\d\d(?:\.\d+)?)?
    | (?<!\d[{_THOUSANDS}]) \d{{1,3}}[.,]\d{{1,3}} (?![{_THOUSANDS}]\d)  # 85.000 or 38,5
    ) (?!\d)"""
_CHECK_DIGITS = rf"(?:[{_DASH}]\d\d?(?![\d:]))?"

STRETCH = re.compile(rf"[+(]{{0,2}}\d(?:[{_SPACE}{_DASH}{_THOUSANDS}()/:·_*]{{0,3}}\d){{{LEAST_DIGITS - 1},}}")
PARTS = re.compile(
    rf"""{_DATE_OR_READING}
    | (?P<whole> (?: \d{{1,3}} (?:[{_THOUSANDS}]\d{{3}}){{2,}} (?!\d) | \d{{{LEAST_DIGITS},}} ) {_CHECK_DIGITS} )
    | (?P<groups> [+(]{{0,2}} \d+ (?: [{_SPACE}{_DASH}.()/·_]{{1,3}} (?!{_DATE_OR_READING}) \d+ )* )""",
    re.VERBOSE,
)
MILLIONS = re.compile(rf"\d\d?(?:[{_THOUSANDS}]\d{{3}}){{2}}(?!\d)")
GROUP = re.compile(r"[+(]{0,2}(\d+)")
COUNTRY_CODE = re.compile(
    r"^(?:00)?(?:(?:521|549|5[24578]|1)(?=\d{10}$)|55(?=\d{11}$)|(?:5[16]|34|59[35])(?=\d{9}$)|(?:50\d|59[18])(?=\d{8}$))"
)
EMERGENCY_NUMBERS = {"065", "105", "106", "107", "112", "113", "119", "123", "125", "131", "132", "155", "192", "911"}


class Number(NamedTuple):
    start: int
    end: int
    digits: str  # The same with or without a country code.


def national(text: str) -> str:
    return COUNTRY_CODE.sub("", _digits(text))


def find_numbers(text: str, own_phone: str = "") -> Iterator[Number]:
    """`own_phone` is found whatever separates its digits, and whatever numbers are next to it."""
    for stretch in STRETCH.finditer(text):
        start = stretch.start()
        for own in _find_phone(text, start, stretch.end(), own_phone):
            yield from _find_any(text, start, own.start)
            yield own
            start = own.end
        yield from _find_any(text, start, stretch.end())


def _find_phone(text: str, start: int, end: int, phone: str) -> Iterator[Number]:
    if len(phone) < LEAST_DIGITS or phone[-LEAST_DIGITS:] not in _digits(text[start:end]):
        return
    groups, first = list(GROUP.finditer(text, start, end)), 0
    while first < len(groups):
        digits = ""
        for last in range(first, len(groups)):
            if len(digits := digits + _digits(groups[last][1])) > len(phone) + LONGEST_PREFIX:
                break
            typed = COUNTRY_CODE.sub("", digits).lstrip("0")
            is_local_form = len(typed) >= LEAST_DIGITS and not MILLIONS.match(text, groups[first].start())
            if typed == phone or (is_local_form and phone.endswith(typed)):
                yield Number(groups[first].start(), groups[last].end(), phone)
                first = last
                break
        first += 1


def _find_any(text: str, start: int, end: int) -> Iterator[Number]:
    for part in PARTS.finditer(text, start, end):
        if part.lastgroup == "whole":
            yield Number(part.start(), part.end(), national(part[0]))
        elif part.lastgroup == "groups":
            for groups in _split(list(GROUP.finditer(text, part.start(), part.end()))):
                written = text[groups[0].start() : groups[-1].end()]
                if len(_digits(written)) >= LEAST_DIGITS and not _is_a_list([one[1] for one in groups], written):
                    yield Number(groups[0].start(), groups[-1].end(), national(written))


def _split(groups: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Separators join the groups of one phone, but not a complete number to its neighbour."""
    number, length, left = list[re.Match[str]](), 0, sum(len(group[1]) for group in groups)
    for group in groups:
        is_whole = len(group[1]) >= LEAST_DIGITS
        if number and (
            len(number[-1][1]) >= LEAST_DIGITS
            or (is_whole and (length >= LEAST_DIGITS or len(number[0][0]) == length == 1))
            or (length >= PHONE_DIGITS and left >= LEAST_DIGITS)
        ):
            yield number
            number, length = [], 0
        number.append(group)
        length, left = length + len(group[1]), left - len(group[1])
    yield number


def _is_a_list(groups: list[str], written: str) -> bool:
    """Of days or hours (8-12 14-18), blood pressures (180/120 190/130), or emergency numbers."""
    longest = max(map(len, groups))
    are_days = longest <= 2 and all(int(group) <= 31 for group in groups)
    return are_days or (longest <= 3 and "/" in written) or EMERGENCY_NUMBERS.issuperset(groups)


def _digits(text: str) -> str:
    digits = re.sub(r"\D", "", text)
    return digits if digits.isascii() else "".join(str(int(digit)) for digit in digits)
