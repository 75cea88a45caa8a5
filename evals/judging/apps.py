from django.apps import AppConfig

from evals.engine.kinds import register


class JudgingConfig(AppConfig):
    name = "evals.judging"

    def ready(self) -> None:
        from evals.judging.erasure import erase_text
        from raiz.conversations.signals import erasing

        register("judge_check", "evals.judging.job.JudgeCheckJob")
        erasing.connect(erase_text)
