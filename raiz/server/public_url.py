import re
import sys

ORIGIN = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d{1,5})?")


def public_url(given: str) -> str:
    """A slip here would silently switch HTTPS off, or send every link astray, so it stops the program."""
    origin = given.strip().rstrip("/").lower()
    if origin and not ORIGIN.fullmatch(origin):
        sys.exit("RAIZ_PUBLIC_URL must be like https://raiz.example.com: a scheme and a host, with no path.")
    return origin
