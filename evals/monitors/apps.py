from django.apps import AppConfig


class MonitorsConfig(AppConfig):
    name = "evals.monitors"

    def ready(self) -> None:
        from evals.monitors.conclusion import conclude
        from evals.monitors.views import start_repeating
        from evals.runs.engine.ending import AFTER_ENDING
        from evals.runs.panel.form import ALTERNATIVES

        ALTERNATIVES["live", "repeat"] = start_repeating
        AFTER_ENDING.append(conclude)
