"""allauth's two forms for signing up, without the field for an e-mail address.

The form for a provider fails unless ACCOUNT_SIGNUP_FIELDS lists that field. So it is listed, and removed here.
"""

from typing import Any

from allauth.account import forms as password_forms
from allauth.socialaccount import forms as provider_forms


class PasswordSignupForm(password_forms.SignupForm):  # type: ignore[misc]
    """Signing up with a password."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["email"]


class ProviderSignupForm(provider_forms.SignupForm):  # type: ignore[misc]
    """Signing up through a provider."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["email"]
