from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import models

from evals.runs.engine.models import Item, Run
from evals.runs.suggestions.subjects import Topic
from raiz.runtime.content import Content

SATURDAY = 5


class SuggestionRun(Run):
    """Proposes cases for a copy of the draft, and expectations for sampled replies. The cases outlive it."""

    prefix = "sug"

    with_scenarios = models.BooleanField(default=True)

    @property
    def prompt_names(self) -> list[str]:
        return ["suggested_cases", "suggested_expectation"]

    @property
    def content(self) -> Content:
        assert self.stored
        return self.stored.content

    @property
    def finished_results(self) -> models.QuerySet["Suggestion"]:
        return self.results.exclude(finished_at=None).order_by("position")


class Suggestion(Item):
    """One call's work, and the cases that came of it. It holds no words of a conversation."""

    run = models.ForeignKey(SuggestionRun, models.CASCADE, related_name="results", db_index=False)

    topic = models.CharField(max_length=10, choices=Topic)
    subject = models.CharField(max_length=100)  # A subject's key, or the id of a sampled reply's case.
    name = models.TextField(blank=True)
    case_ids = models.JSONField(default=list)  # Those that it made, or the one whose expectation it drafted.
    duplicates = models.PositiveIntegerField(default=0)
    dropped_cases = models.PositiveIntegerField(default=0)
    dropped_checks = models.PositiveIntegerField(default=0)


def working_morning(time: datetime, zone: str) -> datetime:
    """The clock of suggested cases. It is fixed because they name days, and is a time when a business is open."""
    day = time.astimezone(ZoneInfo(zone)).replace(hour=10, minute=0, second=0, microsecond=0)
    return day + timedelta(days=7 - day.weekday()) if day.weekday() >= SATURDAY else day
