from django.db import models

from evals.runs.replays.standing import Standing
from raiz.agents.models import AgentVersion


class Proof(models.Model):
    """Where a version stood on each kept case as it went live. It never changes, and holds no text of a case."""

    version = models.OneToOneField(AgentVersion, models.CASCADE, primary_key=True, related_name="proof")
    model = models.TextField()  # What the content's model, or its alias, meant then.
    trial_model = models.BooleanField()
    judges = models.JSONField()
    cases = models.JSONField()  # Each has the fields of a Tally, and its standing.
    set_aside = models.JSONField()

    @property
    def passed(self) -> int:
        return sum(case["standing"] == Standing.PASSED for case in self.cases)
