"""The text of WhatsApp's "Export chat", as entries.

Android writes `date, time - Name: text`, and iOS `[date, time] Name: text`. Messages copied from
WhatsApp Web are `[time, date] Name: text`. Other lines continue a message.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from raiz.imports.readers.dates import DAY_PERIOD, hour_of_day
from raiz.imports.readers.source import MAX_LINE_LENGTH

FLAGS = re.VERBOSE | re.IGNORECASE | re.DOTALL
INDENT = r"[\ufeff\u200e\u200f ]*"
DATE = r"(?P<date>\d{1,4}(?P<mark>[/.-])\ ?\d{1,2}[/.-]\ ?\d{1,4})\.?"
TIME = rf"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?(?:\s?(?P<period>{DAY_PERIOD}))?"
EXPORTED = re.compile(
    rf"""{INDENT}(?P<open>\[)?{DATE}(?P<comma>,?)\s(?:klo\s)?{TIME}
    (?P<close>\]\s|\s[-–]\s|:\s|\s(?=[^:]{{1,60}}:\s))(?P<rest>.*)""",
    FLAGS,
)
COPIED = re.compile(rf"{INDENT}(?P<open>\[){TIME}(?P<comma>,?)\s{DATE}(?P<close>\]\s)(?P<rest>.*)", FLAGS)
YEARLESS = re.compile(rf"{INDENT}\[\d\d?[/.-]\d\d?,?\s{TIME}\]\s", FLAGS)  # As a phone copies messages.
AUTHOR = re.compile(r"(?P<name>[^\n]{1,100}?):(?:[ \xa0\n]|$)")
QUOTE = re.compile('["“«]')
MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
EDITED = re.compile(r" ?<(Se editó este mensaje|This message was edited|Mensagem editada)\.?>\s*$")
NOTICE = re.compile(
    r"""extremo\ a\ extremo | end-to-end | ponta\ a\ ponta
    | código\ de\ segur | security\ code
    | mensajes\ temporales | disappearing\ messages | mensagens\ temporárias
    | cuenta\ de\ empresa | business\ account | conta\ comercial | servi[cç]i?o\ seguro | secure\ service
    | es\ un\ contacto | is\ a\ contact | é\ um\ contato
    | (des)?bloqueaste | you\ (un)?blocked | você\ (des)?bloqueou
    | \b(cambió|cambiaste|changed|mudou|alterou)\ (el|la|su|de|the|this|their|to|o|a|seu)\b
    | \b(creó|creaste|created|criou)\ (\w+\ )?(grupo|group)
    | \b(añadió|añadiste|added|adicionou|eliminó\ a|eliminaste\ a|removed|removeu|se\ unió|joined|entrou)\b
    | \b(salió|saliste|left|saiu)(\ del\ grupo)?\.?$
    | \b(fijó|fijaste|pinned|fixou)\b""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass
class ChatEntry:
    line: int
    stamp: str  # The date as it is written, and the time on a 24-hour clock.
    header: str
    rest: str
    author: str | None = field(init=False)  # A notice has none.

    def __post_init__(self) -> None:
        self.author = _author(self.rest)

    @property
    def text(self) -> str:
        start = AUTHOR.match(self.rest)
        text = _clean(self.rest[start.end() if start else 0 :])
        return EDITED.sub("", text) if ">" in text else text


def _author(rest: str) -> str | None:
    author = AUTHOR.match(rest)
    if author is None or (QUOTE.search(author["name"]) and NOTICE.search(author["name"])):
        return None
    text = rest[author.end() :]
    # iOS gives notices an author, and marks them as it marks attachments.
    is_marked = text.startswith("\u200e") and not re.search(r"[<\n]|https?:|\.\w{3,4}\b", text.rstrip())
    name = MARKS.sub("", author["name"]).replace("\xa0", " ")  # Copying from a web page can leave no-break spaces.
    return None if is_marked and NOTICE.search(_clean(text)) else name.strip()


def header_of(line: str) -> re.Match[str] | None:
    return EXPORTED.match(line) or COPIED.match(line)


def entries(lines: Iterable[str]) -> Iterator[ChatEntry]:
    """Text before the first header comes as an entry with no stamp."""
    start, stamp, opening, parts, length = 1, "", "", list[str](), 0
    style = None
    for number, line in enumerate(lines, 1):
        header = header_of(line)
        # One phone writes every header alike, so one in another style was pasted into a message.
        if header and (style == (its_style := _style(header)) or style is None):
            if stamp or "".join(parts).strip():
                yield ChatEntry(start, stamp, opening, "".join(parts))
            start, stamp, opening, parts = number, _stamp(header), line[: header.start("rest")], [header["rest"]]
            style, length = its_style, 0
        elif length <= MAX_LINE_LENGTH:  # Far past what a message may hold, so it will be refused.
            parts.append(line)
            length += len(line)
    yield ChatEntry(start, stamp, opening, "".join(parts))


def _style(header: re.Match[str]) -> tuple[object, ...]:
    has_century = header["date"][:4].isdigit() or header["date"][-4:].isdigit()
    return (
        header.re,
        *header.group("open", "mark", "comma"),
        header["close"].strip().replace("–", "-"),
        not header["period"],
        has_century,
    )


def _stamp(header: re.Match[str]) -> str:
    hour = hour_of_day(int(header["hour"]), header["period"]) if header["period"] else int(header["hour"])
    return f"{header['date']} {hour:02}:{header['minute']}:{header['second'] or '00'}"


def _clean(text: str) -> str:
    lines = MARKS.sub("", text).split("\n")
    while lines and not lines[-1].strip():
        lines.pop()
    return "\n".join(lines)
