from evals.runs.engine.models import Run


class Comparison:
    """What any two runs can be compared on."""

    def __init__(self, baseline: Run, run: Run) -> None:
        self.baseline, self.run = baseline, run
        self.different_judge = len({(one.model_names["judge"], one.prompt_version) for one in (baseline, run)}) > 1

    @property
    def changed_fields(self) -> list[str]:
        old, new = self.baseline.stored, self.run.stored
        return list(new.content.differences_from(old.content)) if old and new else []
