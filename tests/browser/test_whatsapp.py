import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import connections
from playwright.sync_api import expect

from raiz.conversations.models import Conversation
from raiz.whatsapp.models import Channel, Thread
from tests.scripted_model import REPLY, Raw
from tests.whatsapp import conftest as whatsapp
from tests.whatsapp.fake_graph import ACCOUNT_ID, NUMBER_ID, TOKEN, refusal
from tests.whatsapp.meta import SECRET, Meta, text

graph, channel, meta = whatsapp.graph, whatsapp.channel, whatsapp.meta


def behind_the_page(action, *arguments):
    """Do it and what follows from it in another thread, because Playwright keeps an event loop in this one."""
    with ThreadPoolExecutor(1) as pool:
        for job in (partial(action, *arguments), whatsapp.settle, connections.close_all):
            pool.submit(job).result()


def test_an_admin_connects_tests_and_disconnects_a_number(open_page, admin, agent, graph, model, assert_accessible):
    page = open_page(admin)
    page.goto("/settings")
    page.get_by_role("link", name="Canales").click()
    expect(page.get_by_text("No hay ningún número conectado")).to_be_visible()
    page.get_by_role("button", name="Conectar un número").click()
    page.get_by_label("Identificador del número").fill(NUMBER_ID)
    page.get_by_label("Identificador de la cuenta").fill(ACCOUNT_ID)
    page.get_by_label("Token de acceso").fill("vencido")
    page.get_by_label("Clave secreta").fill(SECRET)
    page.get_by_role("button", name="Conectar", exact=True).click()
    expect(page.get_by_text("Meta rechazó este token")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Token de acceso").fill(TOKEN)
    page.keyboard.press("Enter")

    expect(page.get_by_label("Token de verificación")).to_be_visible()
    address, token = (page.get_by_label(label).input_value() for label in ("URL de devol", "Token de verificación"))
    asked = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "42"}
    assert page.request.get(address, params=asked).text() == "42"
    page.get_by_role("button", name="Prob").click()
    expect(page.get_by_text("Aún no ha llegado nada")).to_be_visible()
    assert_accessible(page)
    behind_the_page(Meta(Channel.objects.get()).delivers, "Hola")
    page.get_by_role("button", name="Prob").click()
    expect(page.get_by_text("Respondiendo")).to_be_visible()

    page.get_by_role("button", name="Acciones").click()
    page.get_by_role("button", name="Desconectar").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Desconectar").click()
    expect(page.get_by_text("No hay ningún número conectado")).to_be_visible()


def test_the_team_answers_resends_and_hands_back(page, open_page, viewer, meta, graph, model, assert_accessible):
    behind_the_page(meta.delivers, "¿Tienen cita en la Norte?")
    behind_the_page(meta.reports, graph.accepted[0], "read")
    address = f"/conversations/{Conversation.objects.get().id}"
    page.goto(address)
    expect(page.get_by_text("Leído")).to_be_visible()

    graph.script = [refusal(131026)]
    box = page.get_by_label("Tu respuesta")
    box.fill("También hay cupo en el Centro.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Enviando")).to_be_visible()
    expect(box).to_have_value("")
    expect(box).to_be_focused()
    box.fill("A medio escribir")
    behind_the_page(whatsapp.settle)
    expect(page.get_by_text("No entregado")).to_be_visible()
    expect(box).to_have_value("A medio escribir")
    assert_accessible(page)

    page.get_by_role("button", name="Enviar de nuevo").click()
    expect(page.get_by_text("Enviando")).to_be_visible()
    behind_the_page(meta.delivers, "¿Y el viernes?")
    page.get_by_role("button", name="Devolver al agente").click()
    expect(page.get_by_role("button", name="Tomar la conversación")).to_be_visible()
    behind_the_page(whatsapp.settle)
    assert graph.texts == [REPLY, "También hay cupo en el Centro.", REPLY]

    Thread.objects.update(contact_wrote_at=None)
    expect(page.get_by_text("no ha escrito en las últimas 24 horas")).to_be_visible()
    expect(box).to_be_visible()
    box.fill("")
    expect(box).to_be_hidden()
    page.get_by_role("button", name="Notificaciones").click()
    expect(page.locator("#notifications").get_by_text("Puede que una respuesta no le haya llegado")).to_be_visible()

    reader = open_page(viewer)
    reader.goto(address)
    expect(reader.get_by_text("Leído")).to_be_visible()
    expect(reader.locator(".answer-box").locator("button, textarea")).to_have_count(0)


def test_a_fault_fills_the_queue_and_one_button_empties_it(open_page, admin, meta, graph, model, assert_accessible):
    model.agent = Raw(401)
    behind_the_page(meta.delivers, text("Hola", ago=600), text("Quiero una cita", ago=7200, sender="573000000001"))
    page = open_page(admin)
    page.goto("/settings/channels")
    expect(page.get_by_text("El agente no pudo responder el último mensaje")).to_be_visible()
    page.goto("/")
    expect(page).to_have_title("(2) Agentes · Raíz")
    page.get_by_role("link", name="2 para el equipo").click()
    expect(page.locator("#rows li")).to_contain_text(["Quiero una cita", "Hola"])
    page.get_by_role("link", name="Marta").click()
    expect(page.get_by_role("heading", name="Marta")).to_be_visible()
    expect(page).to_have_title(re.compile(r"^\(2\) Conversaciones"))
    assert_accessible(page)

    model.agent = REPLY
    page.get_by_role("button", name="Devolver estas conversaciones").click()
    expect(page.get_by_text("Se devolvieron 2 conversaciones")).to_be_visible()
    behind_the_page(whatsapp.settle)
    expect(page.get_by_text("Nadie")).to_be_visible(timeout=15_000)
    expect(page).to_have_title(re.compile(r"^Conversaciones"))
