from django.apps import AppConfig

from evals.runs.engine.kinds import register


class JudgeChecksConfig(AppConfig):
    name = "evals.runs.judge_checks"
    label = "judging"  # Tables and migrations are stored under this name.

    def ready(self) -> None:
        from evals.runs.judge_checks.erasure import erase_text
        from raiz.conversations.signals import erasing

        register("judge_check", "evals.runs.judge_checks.job.JudgeCheckJob")
        erasing.connect(erase_text)
