from raiz.web.api.routes import Route
from raiz.workspaces.secrets import SecretInput, delete_secret, set_secret

routes = [
    Route("secrets.set", "PUT /secrets/{name}", set_secret, body=SecretInput),
    Route("secrets.delete", "DELETE /secrets/{name}", delete_secret),
]
