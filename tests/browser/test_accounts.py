import re

from playwright.sync_api import expect

from raiz.accounts.operations.invitations import setup_path
from raiz.workspaces.models import User
from raiz.workspaces.operations.credentials import find_key

PASSWORD = "raíces profundas"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def fill_account(page, email):
    page.get_by_label("Tu nombre").fill("Luz Marín")
    page.get_by_label("Correo").fill(email)
    page.get_by_label("Contraseña").fill(PASSWORD)


def test_the_first_visitor_sets_up_connects_a_model_and_creates_an_agent(open_page, assert_accessible):
    page = open_page(timezone_id="America/Bogota")
    page.goto(setup_path())
    page.get_by_label("Clínica o equipo").fill("Andina")
    fill_account(page, "luz")
    press(page, "Crear el espacio de trabajo")
    expect(page.get_by_label("Correo")).to_have_attribute("aria-invalid", "true")
    assert_accessible(page)
    page.get_by_label("Correo").fill("luz@example.com")
    press(page, "Crear el espacio de trabajo")
    expect(page.get_by_text("0 de 3")).to_be_visible()
    assert User.objects.get().timezone == "America/Bogota"
    assert_accessible(page)

    page.get_by_role("link", name="Conectar un modelo").click()
    page.get_by_label("Proveedor").select_option("ollama")
    page.get_by_label("Dirección").fill("http://ollama.invalid/v1")
    page.get_by_label("Modelo habitual").fill("qwen")
    assert_accessible(page)
    press(page, "Guardar")
    expect(page.get_by_text("1 de 3")).to_be_visible()

    press(page, "Nuevo agente")
    page.get_by_label("Nombre").fill("Citas")
    page.get_by_label("Instrucciones").fill("Agenda citas.")
    assert_accessible(page)
    page.route("**/agents/agt_*", lambda canvas: canvas.fulfill(body=""))
    press(page, "Crear el agente")
    expect(page).to_have_url(re.compile("/agents/agt_"))
    page.goto("/")
    expect(page.get_by_text("2 de 3")).to_be_visible()
    assert_accessible(page)


def test_an_invited_viewer_joins_signs_out_and_signs_in(open_page, admin, assert_accessible):
    page = open_page(admin)
    page.goto("/settings/members")
    press(page, "Invitar a alguien")
    page.get_by_role("radio", name="Lector").check()
    press(page, "Crear el enlace")
    link = page.get_by_label("Enlace de invitación").input_value()
    press(page, "Listo")
    expect(page.get_by_role("heading", name="Invitaciones pendientes")).to_be_visible()
    assert_accessible(page)

    guest = open_page()
    guest.goto(link)
    fill_account(guest, "luz@example.com")
    press(guest, "Crear mi cuenta")
    expect(guest.get_by_text("Aún no hay agentes")).to_be_visible()
    press(guest, "Tu cuenta")
    press(guest, "Cerrar sesión")
    press(guest, "English")
    guest.get_by_label("Email").fill("luz@example.com")
    guest.get_by_label("Password").fill(PASSWORD)
    assert_accessible(guest)
    press(guest, "Sign in")
    guest.get_by_role("link", name="Ajustes").click()
    expect(guest.get_by_label("Tu nombre")).to_have_value("Luz Marín")
    expect(guest.get_by_role("link", name="Claves de API")).to_have_count(0)
    assert_accessible(guest)


def test_an_admin_makes_and_revokes_a_key_and_stores_a_secret(open_page, admin, assert_accessible):
    page = open_page(admin)
    page.goto("/settings/keys")
    press(page, "Nueva clave")
    page.get_by_label("Nombre").fill("CI")
    press(page, "Crear la clave")
    token = page.get_by_label("Clave de API").input_value()
    assert find_key(token).scopes == ["raiz:agents:read", "raiz:conversations:read"]
    press(page, "Listo")
    press(page, "Revocar")
    assert_accessible(page)
    press(page, "Revocar la clave")
    expect(page.get_by_text("Aún no hay claves")).to_be_visible()
    assert find_key(token) is None

    page.get_by_role("link", name="Secretos").click()
    press(page, "Nuevo secreto")
    page.get_by_label("Nombre").fill("AGENDA")
    page.get_by_label("Valor").fill("s3cr3t")
    page.get_by_label("Servidor").fill("agenda.example.com")
    press(page, "Guardar")
    expect(page.get_by_text("{{secret.AGENDA}}")).to_be_visible()
    assert "s3cr3t" not in page.content()
    assert_accessible(page)


def test_a_notification_appears_on_the_open_page_and_disturbs_no_typing(page, editor, assert_accessible):
    page.clock.install()
    page.goto("/settings")
    page.get_by_label("Tu nombre").fill("A medio escribir")
    facts = {"runId": "evl_1", "runKind": "live", "name": "Semana 51", "status": "completed", "score": 84}
    editor.user.notifications.create(kind="run_ended", facts=facts)
    page.clock.fast_forward(5000)
    expect(page.locator("#toasts")).to_contain_text("puntaje de 84")
    expect(page.get_by_label("Tu nombre")).to_be_focused()
    page.get_by_role("button", name="sin leer").click()
    expect(page.locator("#notifications").get_by_role("link", name="Semana 51")).to_be_visible()
    expect(page.get_by_role("button", name="sin leer")).to_have_count(0)
    assert_accessible(page)
