from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from raiz.web.serializers import Input, Name, Text
from raiz.workspaces.models import MemberRole

MAX_PASSWORD_LENGTH = 1000


@cache
def time_zones() -> list[tuple[str, str]]:
    """Each zone's name, and how it reads."""
    places = sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
    return [(zone, zone.replace("_", " ").replace("/", " / ")) for zone in ["UTC", *places]]


class Email(serializers.EmailField):
    def __init__(self) -> None:
        super().__init__(max_length=254)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data).lower()


class NewPassword(Text):
    def __init__(self) -> None:
        super().__init__(MAX_PASSWORD_LENGTH, validators=[validate_password])


class ProfileInput(Input):
    name = Name()
    language = serializers.ChoiceField(settings.LANGUAGES, required=False)
    timezone = Name(64, required=False)

    def validate_timezone(self, zone: str) -> str:
        if zone not in dict(time_zones()):
            raise serializers.ValidationError(gettext_lazy("Choose a time zone from the list."))
        return zone


class AccountInput(ProfileInput):
    email = Email()
    password = NewPassword()


class SetupInput(AccountInput):
    workspace = Name()


class InvitationInput(Input):
    role = serializers.ChoiceField(MemberRole.choices)
    note = Name(allow_blank=True, required=False)


class RoleInput(Input):
    role = serializers.ChoiceField(MemberRole.choices)


class SignInInput(Input):
    email = Email()
    password = Text(MAX_PASSWORD_LENGTH)


class NewPasswordInput(Input):
    password = NewPassword()


class PasswordChangeInput(NewPasswordInput):
    current = Text(MAX_PASSWORD_LENGTH)
