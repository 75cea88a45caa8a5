"""Every setting that an operator can change is an environment variable, listed in docs/operating.md."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

from raiz.server.data_folder import private_folder, protect_database, stored_secret_key
from raiz.server.environment import price_overrides, public_url

django_stubs_ext.monkeypatch()

env = environ.Env()
env.read_env(Path.cwd() / ".env")

# A wheel carries templates, static files and translations inside the package; a checkout, beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = private_folder(Path(env.str("RAIZ_DATA_DIR", "data")).expanduser().resolve())

# Raíz

OPENAI_API_KEY = env.str("OPENAI_API_KEY", "")
OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "")
RAIZ_MODEL = env.str("RAIZ_MODEL", "")
RAIZ_MODEL_ALIASES = env.dict("RAIZ_MODEL_ALIASES", default={})
RAIZ_JUDGE_MODEL = env.str("RAIZ_JUDGE_MODEL", "")
RAIZ_CUSTOMER_MODEL = env.str("RAIZ_CUSTOMER_MODEL", "")
RAIZ_TRANSCRIPTION_MODEL = env.str("RAIZ_TRANSCRIPTION_MODEL", "")
RAIZ_PRICES = price_overrides(env.list("RAIZ_PRICES", default=[]))
RAIZ_MAX_CONCURRENCY = max(1, env.int("RAIZ_MAX_CONCURRENCY", 32))
RAIZ_TURN_TIMEOUT = env.float("RAIZ_TURN_TIMEOUT", 40)
RAIZ_ALLOWED_TOOL_HOSTS = env.list("RAIZ_ALLOWED_TOOL_HOSTS", default=[])
RAIZ_RATE_LIMIT = env.int("RAIZ_RATE_LIMIT", 6000)
RAIZ_PUBLIC_URL = public_url(env.str("RAIZ_PUBLIC_URL", ""))
RAIZ_WORKERS = max(3, env.int("RAIZ_WORKERS", 8))
RAIZ_LEASE_SECONDS = max(1, env.float("RAIZ_LEASE_SECONDS", 15))
RAIZ_LOCAL_THREADS = max(0, env.int("RAIZ_LOCAL_THREADS", 0))
RAIZ_WHATSAPP_GRAPH_URL = env.str("RAIZ_WHATSAPP_GRAPH_URL", "https://graph.facebook.com/v25.0").rstrip("/")
RAIZ_WHATSAPP_PAUSE = max(0, env.float("RAIZ_WHATSAPP_PAUSE", 3))
HF_ENDPOINT = env.str("HF_ENDPOINT", "https://huggingface.co").rstrip("/")

# `raiz` never imports `evals`, so these name the parts of `evals` that it calls.
RAIZ_GATE = "evals.gate.publishing.admit"
RAIZ_PRELOAD = "evals.runs.engine.runner.preload"  # Called once, before the services are forked.
# Quick functions that every `start` and `worker` calls every few seconds.
RAIZ_SWEEPS = [
    "evals.runs.engine.queue.requeue_abandoned",
    "evals.monitors.schedule.start_overdue",
    "evals.privacy.retention.queue_erasures",
    "raiz.conversations.search.index.purge_erased",
    "raiz.conversations.sweeps.close_idle",
    "raiz.conversations.sweeps.fail_interrupted_turns",
    "raiz.conversations.waiting.queue_reminders",
    "raiz.imports.jobs.sweep",
    "raiz.traces.erasure.forget_old",
    "raiz.whatsapp.erasure.forget_old",
    "raiz.whatsapp.outbound.sender.give_up_on_unconfirmed",
    "raiz.jobs.provider_watch.forget_old_faults",
]

# Security

DEBUG = env.bool("RAIZ_DEBUG", False)
SECRET_KEY = env.str("RAIZ_SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret-key")
SECRET_KEY_FALLBACKS = env.list("RAIZ_OLD_SECRET_KEYS", default=[])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("RAIZ_ALLOWED_HOSTS", default=[])]
if RAIZ_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(RAIZ_PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [RAIZ_PUBLIC_URL]
if RAIZ_PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(RAIZ_PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]  # Asked from inside the network, where there is no certificate.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # Joining browsers' preload list is for the domain's owner to decide.

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024
FILE_UPLOAD_HANDLERS = ["raiz.common.files.UnnamedUploadHandler"]

CSRF_FAILURE_VIEW = "raiz.web.error_pages.stale_form"
LOGIN_URL = "/sign-in"
AUTH_USER_MODEL = "workspaces.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# Django

INSTALLED_APPS = [
    "raiz.server",
    "raiz.jobs",
    "raiz.web",
    "raiz.workspaces",
    "raiz.accounts",
    "raiz.agents",
    "raiz.conversations",
    "raiz.imports",
    "raiz.traces",
    "raiz.trial",
    "raiz.whatsapp",
    "evals.runs.engine",
    "evals.cases",
    "evals.runs.replays",
    "evals.gate",
    "evals.runs.evaluations",
    "evals.privacy",
    "evals.runs.themes",
    "evals.monitors",
    "evals.runs.costs",
    "evals.runs.judge_checks",
    "evals.runs.improvements",
    "evals.runs.suggestions",
    "evals.runs.model_comparisons",
    "evals.example",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_cotton",
    "django_htmx",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "raiz.web.middleware.PageMiddleware",
    "raiz.server.body_limit.refusing_cut_bodies",
]
ROOT_URLCONF = "raiz.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.l10n",
                "django.templatetags.static",
                "raiz.web.templatetags.diffs",
                "raiz.web.templatetags.fields",
                "raiz.web.templatetags.ui",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True

LANGUAGE_CODE = "en"  # Of commands and API keys; pages follow the user.
LANGUAGES = [("es", "Español"), ("en", "English")]
LOCALE_PATHS = [ASSETS_DIR / "locale"]
TIME_ZONE = "UTC"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
SQLITE = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "raiz.sqlite3"}
DATABASES = {"default": env.db("DATABASE_URL") if env.str("DATABASE_URL", "") else SQLITE}
if DATABASES["default"]["ENGINE"] == SQLITE["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",  # A writer waits its turn up front, instead of failing halfway.
        "timeout": 20,
        # With less than FULL, a power cut could lose a webhook that got its 200, or send a reply twice.
        # Without secure_delete, erased text would stay in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
    if DATABASES["default"]["NAME"] != ":memory:":
        protect_database(Path(str(DATABASES["default"]["NAME"])))

EMAIL_URL = env.str("EMAIL_URL", "")
vars().update(env.email_url_config(EMAIL_URL or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("RAIZ_EMAIL_FROM", "") or f"raiz@{urlsplit(RAIZ_PUBLIC_URL).hostname or 'localhost'}"

RAIZ_LOG_LEVEL = env.str("RAIZ_LOG_LEVEL", "").upper() or "INFO"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "raiz.common.logs.PrivateFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django-q": {"handlers": ["console"], "propagate": False},
        "evals": {"level": RAIZ_LOG_LEVEL},
        "raiz": {"level": RAIZ_LOG_LEVEL},
    },
}

# Libraries

# django-q2 has no heartbeat, so a task is handed out once, and leases notice a worker that died.
Q_CLUSTER = {
    "name": "raiz",
    "orm": "default",
    "broker_class": "raiz.server.broker.Broker",
    "workers": RAIZ_WORKERS,
    "timeout": 7 * 24 * 3600,
    "retry": 8 * 24 * 3600,
    "queue_limit": 1,
    "save_limit": -1,
    "recycle": 1,  # A worker that has worked holds 40 MB of its own, and a fresh fork 3.
    "catch_up": False,
    "poll": 0.03,  # The delay before a run starts.
    "log_level": "WARNING",
}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "raiz.workspaces.authentication.KeyAuthentication",
        "raiz.workspaces.authentication.MemberAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["raiz.web.api.parsers.StorableJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "raiz.web.api.parsers.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "raiz.web.api.envelope.handle_exception",
    "NON_FIELD_ERRORS_KEY": "body",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Raíz API",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
}
