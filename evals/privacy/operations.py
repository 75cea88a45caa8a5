from django.utils import timezone
from rest_framework import serializers

from evals.privacy.models import Policy
from evals.privacy.retention import ERASE_EVERY, expired
from raiz.common.access import Actor, Scope, needs
from raiz.web.serializers import Input, validated


class PolicyFields(Input):
    mask_personal_data = serializers.BooleanField(required=False)
    retention_days = serializers.IntegerField(min_value=1, max_value=36_500, required=False, allow_null=True)


@needs(Scope.READ_CONVERSATIONS)
def get_policy(actor: Actor) -> Policy:
    return Policy.of(actor.workspace.id)


# The scope for secrets is the one that only admins have, or can give to a key.
@needs(Scope.WRITE_SECRETS, Scope.WRITE_CONVERSATIONS)
def update_policy(actor: Actor, data: object) -> Policy:
    """Mask personal data for the judge and in exports, and erase conversations after a number of days."""
    fields = validated(PolicyFields, data)
    if fields.get("retention_days"):  # The first pass is an hour away, so that a mistyped period can be corrected.
        fields["next_erasure_at"] = timezone.now() + ERASE_EVERY
    policy, _ = Policy.objects.update_or_create(workspace=actor.workspace, defaults=fields)
    return policy


def count_expired(policy: Policy) -> int:
    return expired(policy.workspace_id, policy.retention_days).count() if policy.retention_days else 0
