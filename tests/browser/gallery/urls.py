"""Pages that use every component, so that the design system is tested apart from any screen."""

from django.shortcuts import render
from django.urls import path
from django.utils import timezone

from raiz import urls
from raiz.common.errors import InvalidInput, InvalidState
from raiz.web.forms import Form
from raiz.web.pages import done, page


@page
def gallery(request):
    context = {
        "agent": request.actor.workspace.agents.get(),
        "now": timezone.now(),
        "call": {"name": "buscar_cupos", "arguments": {"sede": "Norte"}, "result": {"cupos": []}},
        "options": [("es", "Español"), ("en", "English")],
        "tones": ["neutral", "accent", "success", "warning", "danger", "info"],
    }
    return render(request, "gallery.html", context)


@page
def dialog(request):
    form = Form(request, {"days": ["mon"]}, lists=["days"])
    if form.is_posted:
        with form:
            if len(form.data["name"]) < 3:
                raise InvalidInput({"name": ["Muy corto."], "elsewhere": ["Falta algo más."]})
            return done(f"Guardado: {form.data['name']}")
    return render(request, "dialog.html", {"form": form})


@page
def panel(request):
    return render(request, "panel.html")


@page
def refuse(request):
    raise InvalidState("Ya terminó.")


urlpatterns = [
    path("gallery", gallery),
    path("gallery/dialog", dialog),
    path("gallery/refuse", refuse),
    path("gallery/panel", panel),
    *urls.urlpatterns,
]
