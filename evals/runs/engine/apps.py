from django.apps import AppConfig


class EngineConfig(AppConfig):
    name = "evals.runs.engine"

    def ready(self) -> None:
        from evals.runs.engine.deletions import before_deleting_agent, before_erasing
        from raiz.agents.signals import deleting_agent
        from raiz.conversations.signals import erasing

        deleting_agent.connect(before_deleting_agent)
        erasing.connect(before_erasing)  # This app comes before those that erase their results.
