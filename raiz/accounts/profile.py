from raiz.accounts.serializers import ProfileInput
from raiz.web.serializers import validated
from raiz.workspaces.models import User


def update_profile(user: User, data: object) -> None:
    fields = validated(ProfileInput, data)
    for name, value in fields.items():
        setattr(user, name, value)
    user.save(update_fields=list(fields))
