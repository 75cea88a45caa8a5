from django.apps import AppConfig


class EvaluationsConfig(AppConfig):
    name = "evals.runs.evaluations"

    def ready(self) -> None:
        from evals.cases.sampling import SCORE_SOURCES
        from evals.runs.evaluations.live import latest_scores

        SCORE_SOURCES.append(latest_scores)
