import math
from datetime import timedelta

from django.contrib.auth import authenticate
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from raiz.accounts.models import PasswordAttempt
from raiz.accounts.operations.invitations import LinkSpent
from raiz.accounts.operations.members import get_member
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, RateLimited
from raiz.workspaces.models import MemberRole, Membership, User

WINDOW = timedelta(minutes=15)
TRIES_PER_ACCOUNT = 10
TRIES_PER_ADDRESS = 50


def identify(*, email: str, password: str, address: str) -> User:
    if user := _try_password(email, password, address):
        return user
    raise InvalidInput.of("password", _("The email or the password is wrong."))


def change_password(user: User, *, current: str, password: str, address: str) -> None:
    if not _try_password(user.email, current, address):
        raise InvalidInput.of("current", _("This is not your current password."))
    _set_password(user, password)


@needs(Scope.ADMIN)
def reset_path(actor: Actor, member_id: str) -> str:
    """A link for a member who forgot their password. It lasts three days, or until they next sign in."""
    assert actor.user
    member, maker_id = get_member(actor, member_id), actor.user.membership.id
    return reverse("accounts:reset", args=[member.id, f"{maker_id}-{_tokens_of(maker_id).make_token(member.user)}"])


def user_to_reset(member_id: str, token: str) -> User:
    """A link ends with its maker's role, or a removed admin could come back as somebody else."""
    maker_id, _dash, signed = token.partition("-")
    user = User.objects.filter(membership=member_id).first()
    is_admin = Membership.objects.filter(pk=maker_id, role=MemberRole.ADMIN).exists()
    if user is None or not is_admin or not _tokens_of(maker_id).check_token(user, signed):
        raise LinkSpent
    return user


def reset_password(member_id: str, token: str, *, password: str) -> User:
    user = user_to_reset(member_id, token)
    _set_password(user, password)
    return user


def _tokens_of(maker_id: str) -> PasswordResetTokenGenerator:
    tokens = PasswordResetTokenGenerator()
    tokens.key_salt += maker_id
    return tokens


def _set_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])


def _try_password(email: str, password: str, address: str) -> User | None:
    PasswordAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    # Tries count against one password, so a new one lifts the lock-out, whether a link or a command set it.
    stored_hash = User.objects.filter(email=email).values_list("password", flat=True).first()
    account = salted_hmac("raiz.attempt", f"{email} {stored_hash}").hexdigest()
    # Counted before the slow check, so that tries sent together cannot all slip under the limit.
    attempt = PasswordAttempt.objects.create(account=account, address=address[:64])
    for same, limit in (({"account": account}, TRIES_PER_ACCOUNT), ({"address": attempt.address}, TRIES_PER_ADDRESS)):
        if excess := PasswordAttempt.objects.filter(**same).order_by("-at")[limit : limit + 1].first():
            attempt.delete()
            seconds = max(1, math.ceil((excess.at + WINDOW - timezone.now()).total_seconds()))
            message = _("Too many tries. Wait %(minutes)d min, and try again.") % {"minutes": math.ceil(seconds / 60)}
            raise RateLimited(message, retryAfter=seconds)
    user = authenticate(email=email, password=password)
    if user:
        PasswordAttempt.objects.filter(account=account).delete()
    return user
