"""The Django settings of `arena serve` that are the same for every contest. `setup` adds the rest."""

ARENA_PUBLIC_URL = ""  # what links to a table start with; if empty, the scheme and host of the request

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.openid_connect",
    "arena.server",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "arena.server.repeated_forms.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "arena.server.errors.ErrorMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "OPTIONS": {
            "environment": "arena.server.layout.environment",
            "context_processors": ["arena.server.layout.layout_values"],
        },
    }
]
ROOT_URLCONF = "arena.server.urls"
# The proxy redirects plain HTTP, and whether HSTS covers other host names is for the domain's owner to say.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W008", "security.W021"]
CSRF_FAILURE_VIEW = "arena.server.errors.forged_form"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
TIME_ZONE = None  # Django would otherwise set the process's zone, by which deadlines without one are read
DATA_UPLOAD_MAX_NUMBER_FILES = 200
CACHES = {  # the cache counts attempts to sign in, so it must not be small enough to flush by making more
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}
}

AUTH_USER_MODEL = "server.Account"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "arena.server.signup.AccountAdapter"
ACCOUNT_SIGNUP_FORM_CLASS = "arena.server.forms.SignupFields"
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_FORMS = {"signup": "arena.server.signup_forms.PasswordSignupForm"}
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_SESSION_REMEMBER = True
# A whole class may sign up in one minute from one address.
ACCOUNT_RATE_LIMITS = {"signup": "120/m/ip", "login": "120/m/ip", "login_failed": "30/m/ip,5/5m/key"}
SOCIALACCOUNT_ADAPTER = "arena.server.signup.ProviderAdapter"
SOCIALACCOUNT_FORMS = {"signup": "arena.server.signup_forms.ProviderSignupForm"}
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_QUERY_EMAIL = False
