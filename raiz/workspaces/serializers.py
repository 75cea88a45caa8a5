from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from raiz.common.access import KEY_SCOPES
from raiz.web.serializers import Input, Name, Text

HOST = RegexValidator(
    r"\A([A-Za-z0-9_.-]+|[0-9A-Fa-f]*(:[0-9A-Fa-f]*){2,7})\Z",
    gettext_lazy("Give only the host, such as agenda.example.com: no https://, port or path."),
)
ONE_LINE = RegexValidator(r"\A[^\x00-\x1f\x7f]*\Z", gettext_lazy("Write it on one line."))


class SecretInput(Input):
    value = Text(8000, validators=[ONE_LINE])
    host = Name(253, validators=[HOST])


class KeyInput(Input):
    name = Name()
    scopes = serializers.ListField(child=serializers.ChoiceField([s.value for s in KEY_SCOPES]), allow_empty=False)
