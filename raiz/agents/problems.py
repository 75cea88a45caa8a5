from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from raiz.common.errors import DomainError
from raiz.common.json import Json
from raiz.runtime.content import Content
from raiz.runtime.flow import Fault, problems

MESSAGES = {
    Fault.START_IS_NOT_A_STEP: gettext_lazy("The flow must start at a step. Choose one as the start."),
    Fault.NO_INSTRUCTIONS: gettext_lazy("Write this step's instructions."),
    Fault.NO_CONDITION: gettext_lazy("A connection from this step has no condition. Say when to follow it."),
    Fault.LOOSE_CONNECTION: gettext_lazy("A connection names a node that does not exist. Remove it."),
    Fault.LEAVES_AN_ENDING: gettext_lazy("Nothing can follow an ending. Remove the connection that leaves it."),
    Fault.NO_WAY_OUT: gettext_lazy("No path from this step reaches an ending or a hand-over. Connect it to one."),
}


class FlowInvalid(DomainError):
    code = "FLOW_INVALID"


def flow_problems(content: Content) -> list[Json]:
    return [{"nodeId": node_id, "message": str(MESSAGES[fault])} for node_id, fault in problems(content.flow)]


def require_valid_flow(content: Content) -> None:
    if found := flow_problems(content):
        message = _("The flow has problems. Mend them first. %(first)s") % {"first": found[0]["message"]}
        raise FlowInvalid(message, problems=found)
