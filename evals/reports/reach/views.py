from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from evals.reports.reach.operations import get_reach
from raiz.agents.operations.agents import get_agent
from raiz.common.json import dumps
from raiz.web.pages import PageRequest, page

MOST_OFFERED = 30  # They travel in an address.


@page
def reach(request: PageRequest, agent_id: str) -> HttpResponse:
    agent, found = get_agent(request.actor, agent_id), get_reach(request.actor, agent_id)
    parts = [(_("Steps and endings"), found.nodes), (_("Connections"), found.edges), (_("Tools"), found.tools)]
    gaps = [(title, [one for one in places if not one.is_reached], len(places)) for title, places in parts if places]
    # A connection, and the ending that it leads to, are tested from the step that it leaves.
    about = dict.fromkeys(
        one.key if one.place[0] == "tool" else f"node:{one.subject}" for _title, places, _all in gaps for one in places
    )
    context = {
        "agent": agent,
        "reach": found,
        "gaps": gaps,
        "unreplayed": found.cases - found.replayed,
        "reached": dumps([one.place for one in (*found.nodes, *found.edges) if one.is_reached]),
        "about": urlencode({"about": list(about)[:MOST_OFFERED] if found.cases else []}, doseq=True),
    }
    return render(request, "reach/_places.html", context)
