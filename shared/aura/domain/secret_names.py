"""A setting that names a secret, and never holds it."""

import re
from typing import Annotated

from pydantic import AfterValidator


def _a_reference(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,63}", name):
        raise ValueError("must be a secret's name in capitals, such as MAIL_PASSWORD, and never its value")
    return name


SecretName = Annotated[str, AfterValidator(_a_reference)]
