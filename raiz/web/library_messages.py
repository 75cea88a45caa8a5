"""Texts of Django REST framework that forms show. Naming them here lets our catalog say them with "tú"."""

from django.utils.translation import gettext_noop

gettext_noop("Enter a valid email address.")
gettext_noop("A valid integer is required.")
gettext_noop("Ensure this field has no more than {max_length} characters.")
gettext_noop("Ensure this field has at least {min_length} characters.")
gettext_noop("Ensure this value is less than or equal to {max_value}.")
gettext_noop("Ensure this value is greater than or equal to {min_value}.")
