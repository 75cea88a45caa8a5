from copy import deepcopy
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

pytestmark = pytest.mark.urls("tests.browser.gallery.urls")


@pytest.fixture(autouse=True)
def gallery(settings, page, agent):
    templates = deepcopy(settings.TEMPLATES)
    templates[0]["DIRS"].append(Path(__file__).parent / "gallery")
    settings.TEMPLATES = templates
    page.goto("/gallery")


def fill_dialog(page, name):
    page.get_by_role("button", name="Abrir diálogo").click()
    page.get_by_label("Nombre").fill(name)


def save(page):
    page.get_by_role("button", name="Guardar").click()


def test_every_component_is_accessible_and_fits_a_phone(page, assert_accessible):
    assert_accessible(page)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_refused_form_keeps_what_was_typed_and_says_why(page, assert_accessible):
    fill_dialog(page, '"<')
    page.get_by_label("Notas").fill("\nuna nota")
    page.get_by_label("Lunes").uncheck()
    page.get_by_label("Martes").check()
    save(page)
    expect(page.get_by_label("Nombre")).to_have_accessible_description("Muy corto. Al menos 3 caracteres.")
    expect(page.get_by_label("Nombre")).to_have_value('"<')
    expect(page.get_by_label("Nombre")).to_be_focused()
    expect(page.get_by_label("Notas")).to_have_value("\nuna nota")
    expect(page.get_by_label("Lunes")).not_to_be_checked()
    expect(page.get_by_label("Martes")).to_be_checked()
    expect(page.get_by_text("Falta algo más.")).to_be_visible()
    assert_accessible(page)


def test_an_accepted_form_closes_its_dialog_and_its_toast_is_text(page):
    fill_dialog(page, "<b>Ñandú</b>")
    save(page)
    expect(page.get_by_text("Guardado: <b>Ñandú</b>")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_lost_connection_is_shown_and_loses_nothing(page, console_errors):
    fill_dialog(page, "Sin cupo")
    page.context.set_offline(True)
    save(page)
    expect(page.locator("#offline-notice")).to_be_visible()
    page.context.set_offline(False)
    save(page)
    expect(page.get_by_text("Guardado: Sin cupo")).to_be_visible()
    expect(page.locator("#offline-notice")).to_be_hidden()
    console_errors.clear()


def test_an_expired_sign_in_is_shown_and_loses_nothing(page, console_errors):
    fill_dialog(page, "Sin cupo")
    Session.objects.all().delete()
    save(page)
    expect(page.locator("#signed-out-notice")).to_be_visible()
    expect(page.get_by_label("Nombre")).to_have_value("Sin cupo")
    console_errors.clear()


def test_a_menu_works_by_keyboard_and_a_refusal_is_a_toast(page, console_errors):
    page.get_by_role("button", name="Acciones").press("Enter")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sí, eliminar").click()
    expect(page.get_by_text("Ya terminó.")).to_be_visible()
    console_errors.clear()


def test_the_side_panel_moves_nothing(page):
    before = page.get_by_role("heading", name="Galería").bounding_box()
    page.get_by_role("button", name="Abrir panel").click()
    expect(page.locator("#side-panel")).to_be_visible()
    assert page.get_by_role("heading", name="Galería").bounding_box() == before
    page.locator("[data-close-panel]").press("Escape")
    expect(page.locator("#side-panel")).to_be_hidden()


@pytest.mark.parametrize("width", [390, 800])
def test_toasts_keep_off_a_dialog_that_fills_the_window(page, width):
    page.set_viewport_size({"width": width, "height": 480})
    fill_dialog(page, "Sin cupo")
    page.evaluate("document.dispatchEvent(new CustomEvent('raiz:toast', {detail: {message: 'Un aviso'}}))")
    page.wait_for_function(
        """() => {
            const [toast, dialog] = [".toast:not([hidden])", "#dialog"].map(
                (selector) => document.querySelector(selector).getBoundingClientRect());
            return toast.top >= dialog.bottom || toast.bottom <= dialog.top;
        }"""
    )
