"""What the screens call each part of an agent's content."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

FIELDS = {
    "instructions": _("Instructions"),
    "flow": _("Flow"),
    "skills": _("Skills"),
    "integrationSkills": _("Tools"),
    "knowledge": _("Knowledge"),
    "model": _("Model"),
    "reasoningEffort": _("Reasoning effort"),
    "language": _("Language"),
    "timezone": _("Time zone"),
    "endpoint": _("Test deployment"),
}
# The fields of the agent, a node, a connection or the flow that are not in FIELDS.
DETAILS = {
    "name": _("Name"),
    "label": _("Name"),
    "type": _("Type"),
    "outcome": _("Closes as"),
    "condition": _("Condition"),
    "from": _("Leaves from"),
    "to": _("Leads to"),
    "start": _("Starts at"),
}
DRAFT_ACTIONS = {
    "typed": pgettext_lazy("draft history", "Edited"),
    "saved": pgettext_lazy("draft history", "Edited"),
    "overwrote": _("Replaced someone else's change"),
    "discarded": _("Discarded changes"),
    "restored": _("Restored a version"),
    "brought_back": _("Brought back earlier work"),
}
NODE_TYPES = {"step": _("Step"), "end": _("Ending"), "handoff": _("Hand-over")}
NODE_ICONS = {"step": "message-square", "end": "flag", "handoff": "headset"}
OUTCOMES = {
    "resolved": _("Resolved"),
    "abandoned": _("Abandoned"),
    "handoff": _("Handed over"),
    "error": _("Error"),
    "unknown": _("Unknown"),
}
EFFORTS = {
    "": _("Usual"),
    "none": pgettext_lazy("effort", "None"),
    "minimal": pgettext_lazy("effort", "Minimal"),
    "low": pgettext_lazy("effort", "Low"),
    "medium": pgettext_lazy("effort", "Medium"),
    "high": pgettext_lazy("effort", "High"),
    "xhigh": pgettext_lazy("effort", "Very high"),
}
IN_SIMULATION = {"call": _("Really call it"), "sample": _("Use the sample result")}
PROTOCOLS = {"n8n": "n8n", "dify": "Dify", "openai": _("An OpenAI-compatible API"), "raiz": _("Your own code")}
MODELS = {
    "arbolito/agile": _("Agile"),
    "arbolito/balanced": _("Balanced"),
    "arbolito/advanced": _("Advanced"),
    "arbolito/top": pgettext_lazy("model", "Top"),
}
SETTINGS = {
    "evalGate": (
        _("Publish only what was tested"),
        _("A change goes live only after it passes the kept cases."),
    ),
    "evalGateStrict": (
        _("Require every case"),
        _("If off, a change can go live with cases that were never replayed. One that failed still stops it."),
    ),
}
