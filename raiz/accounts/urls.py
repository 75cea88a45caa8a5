from django.urls import include, path
from django.views.i18n import set_language

from raiz.accounts.views import connections, credentials, entry, home, members, profile

accounts = [
    path("sign-in", entry.sign_in, name="sign_in"),
    path("sign-out", entry.sign_out, name="sign_out"),
    path("setup/<str:token>", entry.setup, name="setup"),
    path("join/<str:token>", entry.join, name="join"),
    path("reset/<slug:member_id>/<slug:token>", entry.reset, name="reset"),
    path("", home.agent_list, name="home"),
    path("new-agent", home.new_agent, name="new_agent"),
    path("language", set_language, name="language"),
    path("notifications/check", profile.check_notifications, name="check_notifications"),
    path("notifications/read", profile.read_notifications, name="read_notifications"),
]
settings = [
    path("settings", profile.profile, name="profile"),
    path("settings/password", profile.password, name="password"),
    path("settings/members", members.member_list, name="members"),
    path("settings/members/<str:member_id>/role", members.role, name="role"),
    path("settings/members/<str:member_id>/remove", members.remove, name="remove_member"),
    path("settings/members/<str:member_id>/reset-link", members.reset_link, name="reset_link"),
    path("settings/invitations/new", members.invite, name="invite"),
    path("settings/invitations/<str:invitation_id>", members.invitation_link, name="invitation"),
    path("settings/invitations/<str:invitation_id>/revoke", members.revoke, name="revoke_invitation"),
    path("settings/keys", credentials.key_list, name="keys"),
    path("settings/keys/new", credentials.create_key, name="new_key"),
    path("settings/keys/<str:key_id>/revoke", credentials.revoke_key, name="revoke_key"),
    path("settings/secrets", credentials.secret_list, name="secrets"),
    path("settings/secrets/edit", credentials.edit_secret, name="edit_secret"),
    path("settings/secrets/<str:name>/delete", credentials.delete_secret, name="delete_secret"),
    path("settings/model", connections.overview, name="model"),
    path("settings/model/test", connections.test_in_use, name="test_model"),
    path("settings/model/offered", connections.offered, name="offered_models"),
    path("settings/model/new", connections.edit, name="new_connection"),
    path("settings/model/on/<connection_name>", connections.edit, name="connection"),
    path("settings/model/on/<connection_name>/remove", connections.remove, name="remove_connection"),
]
urlpatterns = [path("", include((accounts, "accounts"))), path("", include((settings, "settings")))]
