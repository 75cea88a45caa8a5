from playwright.sync_api import expect

from raiz.conversations.models import Conversation

EXPORT = """03/04/26, 9:00 - Los mensajes y las llamadas están cifrados de extremo a extremo.
03/04/26, 9:00 - Ana: Hola, ¿hay cita <b>hoy</b>?
03/04/26, 9:01 - Clínica Sur: Hoy no quedan. ¿Te sirve mañana a las 9:00?
05/04/26, 8:00 - Ana: Gracias
"""
TABLE = "chat;rol;detalle\n1;Cliente;Hola\n1;Mostrador;Buenos días\n;Cliente;Sin chat\n"


def upload(page, name, text):
    page.get_by_label("Archivo").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    page.get_by_role("button", name="Subir y ver").click()


def test_an_editor_previews_imports_and_undoes_a_whatsapp_export(page, agent, background_worker, assert_accessible):
    page.goto(f"/agents/{agent.id}/imports")
    upload(page, "vacío.txt", "")
    expect(page.get_by_text("El archivo está vacío")).to_be_visible()
    assert_accessible(page)

    upload(page, "Chat con Ana.txt", EXPORT)
    page.get_by_label("Clínica Sur").check()
    page.get_by_label("Primero el día").check()
    assert_accessible(page)
    page.get_by_role("button", name="Ver vista previa").click()
    page.get_by_text("Hola, ¿hay cita <b>hoy</b>?").wait_for()
    assert_accessible(page)
    assert not Conversation.objects.exists()

    page.get_by_role("button", name="Importar").click()
    page.get_by_role("heading", name="Línea por línea").wait_for()
    assert_accessible(page)
    assert Conversation.objects.count() == 2

    page.get_by_role("button", name="Deshacer importación").click()
    page.get_by_role("dialog").or_(page.get_by_role("alertdialog")).get_by_role("button", name="Deshacer").click()
    page.get_by_text("Se quitó lo que agregó").wait_for()
    assert not Conversation.objects.exists()


def test_an_editor_maps_a_column_and_a_role_and_sees_the_bad_line(page, agent, background_worker, assert_accessible):
    page.goto(f"/agents/{agent.id}/imports")
    upload(page, "chats.csv", TABLE)
    page.get_by_label("¿Qué columna tiene el mensaje?").select_option("detalle")
    page.get_by_role("button", name="Ver vista previa").click()
    page.get_by_label("mostrador").select_option("team")
    assert_accessible(page)
    page.get_by_role("button", name="Ver vista previa").click()
    page.get_by_text("Buenos días").wait_for()
    expect(page.get_by_role("row").last).to_contain_text("4")

    page.get_by_role("button", name="Descartar archivo").click()
    page.get_by_text("Aún no se ha importado nada").wait_for()


def test_a_viewer_is_not_offered_an_upload(open_page, viewer, agent):
    page = open_page(viewer)
    page.goto(f"/agents/{agent.id}/imports")
    expect(page.get_by_role("heading", name="Importaciones anteriores")).to_be_visible()
    expect(page.get_by_label("Archivo")).to_have_count(0)


def test_a_file_past_the_limit_is_refused_before_it_is_sent(page, agent, monkeypatch):
    monkeypatch.setattr("raiz.imports.views.MAX_FILE_BYTES", 10)
    page.goto(f"/agents/{agent.id}/imports")
    page.get_by_label("Archivo").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    expect(page.get_by_text("El archivo pesa más de")).to_be_visible()
