"""What each of WhatsApp's error codes, and a few of Raíz's own, means and calls for."""

from dataclasses import dataclass
from enum import Enum, auto

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from raiz.workspaces.providers import ADVICE

ACCOUNT = "account"
BAD_SIGNATURE = "bad_signature"
DISCONNECTED = "disconnected"
EARLIER_PART = "earlier_part"
HISTORY_DECLINED = "2593109"
NO_OUTCOME = "no_outcome"
NO_TOKEN = "no_token"
NOT_STORED = "not_stored"
NOT_ALLOWED = "131030"
TOO_LARGE = "too_large"
UNKNOWN = "unknown"
UNTRUSTED_ADDRESS = "untrusted_address"
UNREACHABLE = "unreachable"
WINDOW_CLOSED = "131047"
BAD_TOKEN = ("0", "190", NO_TOKEN)
NO_PERMISSION = tuple(map(str, (3, 10, *range(200, 300), 131005)))
UNDELIVERABLE = ("131021", "131026", "131062")
# Any other failure, even one that Raíz does not know, may meet the next message too, so the channel shows it.
ABOUT_ONE_MESSAGE = (WINDOW_CLOSED, *UNDELIVERABLE, NO_OUTCOME, DISCONNECTED)


class Remedy(Enum):
    RETRY = auto()  # WhatsApp did not take the message, and may later.
    FIX_CHANNEL = auto()  # Nothing will leave until an admin acts.
    NONE = auto()


@dataclass(frozen=True)
class Meaning:
    remedy: Remedy
    advice: StrOrPromise


_MEANINGS: list[tuple[tuple[int | str, ...], Remedy, StrOrPromise]] = [
    (
        BAD_TOKEN,
        Remedy.FIX_CHANNEL,
        _("The access token is wrong or has expired. An admin must enter a new one in Settings › Channels."),
    ),
    (
        NO_PERMISSION,
        Remedy.FIX_CHANNEL,
        _("The access token lacks permission for this number. Grant it in Meta's business settings."),
    ),
    (
        (368, 131031, 131048, ACCOUNT),
        Remedy.FIX_CHANNEL,
        _("Meta has restricted or removed this account. See why in WhatsApp Manager."),
    ),
    (
        (131042,),
        Remedy.FIX_CHANNEL,
        _("The account has no payment method, or a problem with it. Mend that in WhatsApp Manager."),
    ),
    (
        (131037,),
        Remedy.FIX_CHANNEL,
        _("Meta has not approved this number's display name. See to it in WhatsApp Manager."),
    ),
    (
        (130497,),
        Remedy.FIX_CHANNEL,
        _("Meta does not let this account write to the contact's country. See why in WhatsApp Manager."),
    ),
    (("MODEL_NOT_CONFIGURED",), Remedy.NONE, _("No model is connected, so every conversation goes to the team.")),
    (("FLOW_INVALID",), Remedy.NONE, _("The published flow has problems. Mend them on the canvas, and publish.")),
    *(((code,), Remedy.NONE, advice) for code, advice in ADVICE.items()),  # Why a turn failed.
    (
        (33, 131045, 133010),
        Remedy.FIX_CHANNEL,
        _("This number is not registered with the Cloud API. Register it with Meta."),
    ),
    ((4, 80007, 130429, 131056), Remedy.RETRY, _("WhatsApp is limiting how fast this number sends.")),
    ((2, 131000, 131016, 131057, 133004), Remedy.RETRY, _("WhatsApp is not available right now.")),
    ((UNREACHABLE,), Remedy.RETRY, _("Raíz could not reach WhatsApp. Check the server's connection.")),
    (
        (WINDOW_CLOSED,),
        Remedy.NONE,
        _("The contact has not written in the last 24 hours, so WhatsApp takes no reply until they do."),
    ),
    (UNDELIVERABLE, Remedy.NONE, _("WhatsApp cannot deliver to this contact. Try to reach them another way.")),
    (
        (NOT_ALLOWED,),
        Remedy.NONE,
        _("A test number writes only to its allowed recipients. Add this one in Meta's app."),
    ),
    ((HISTORY_DECLINED,), Remedy.NONE, _("Sharing the history was declined in the WhatsApp Business app.")),
    (
        (BAD_SIGNATURE,),
        Remedy.NONE,
        _("Calls arrive with a signature that does not match. Enter the app secret again."),
    ),
    ((DISCONNECTED,), Remedy.NONE, _("This number is no longer connected. An admin can connect it again.")),
    ((EARLIER_PART,), Remedy.NONE, _("An earlier part of this message did not leave.")),
    (
        (NO_OUTCOME,),
        Remedy.NONE,
        _("WhatsApp did not say whether it took this message. Raíz did not repeat it, so it cannot arrive twice."),
    ),
    (
        (NOT_STORED,),
        Remedy.NONE,
        _("Raíz could not store something that WhatsApp sent, and retries for a day. The server's log says where."),
    ),
]
_BY_CODE = {str(code): Meaning(remedy, advice) for codes, remedy, advice in _MEANINGS for code in codes}
_OTHER = Meaning(Remedy.NONE, _("WhatsApp reported an error."))


def remedy_for(code: str) -> Remedy:
    return _BY_CODE.get(code, _OTHER).remedy


def advice_for(code: str) -> str:
    return str(_BY_CODE.get(code, _OTHER).advice)


def explain(code: str) -> str:
    return f"{advice_for(code)} ({code})" if code.isdigit() else advice_for(code)
