from raiz.web.api.routes import Route
from raiz.workspaces.operations.credentials import delete_secret, set_secret
from raiz.workspaces.serializers import SecretInput

routes = [
    Route("secrets.set", "PUT /secrets/{name}", set_secret, body=SecretInput),
    Route("secrets.delete", "DELETE /secrets/{name}", delete_secret),
]
