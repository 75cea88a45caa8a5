from django.urls import URLPattern

urlpatterns: list[URLPattern] = []

handler400 = "raiz.common.error_pages.bad_request"
handler403 = "raiz.common.error_pages.forbidden"
handler404 = "raiz.common.error_pages.not_found"
handler500 = "raiz.common.error_pages.server_error"
