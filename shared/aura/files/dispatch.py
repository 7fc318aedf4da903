"""Chooses the reader for a file, and for each file inside it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from aura.domain.files import MAX_DEPTH, MAX_UNPACKED_BYTES, size_text
from aura.errors import Invalid
from aura.files.encodings import charset_of, declared_charset, statement_charset
from aura.files.findings import FileNotice, Finding, Findings, Format, ReadFailure, ReadProgress, Source
from aura.files.kinds import READERS, TEXT_READERS, is_document, refusal, suffix_of

_SIGNATURES = {
    rb"%PDF-": ".pdf",
    rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)": ".html",
    rb"\{\\rtf": ".rtf",
    rb"\xff\xd8\xff|\x89PNG\r\n": ".jpg",
}
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DECLARED_WITHIN = 8192
_OFFICE_97 = b"\xd0\xcf\x11\xe0"


def read(source: Source) -> Iterator[Finding]:
    """Whatever goes wrong is a finding, and stops only the innermost file."""
    unpacked = 0

    def within(source: Source, depth: int) -> Iterator[Finding]:
        nonlocal unpacked
        try:
            if depth > MAX_DEPTH:
                raise Invalid(f"it lies over {MAX_DEPTH} archives or letters deep; unpack it")
            for found in _findings(source):
                if not isinstance(found, Source):
                    if not (depth and isinstance(found, Format | ReadProgress)):
                        yield found
                elif (unpacked := unpacked + found.path.stat().st_size) > MAX_UNPACKED_BYTES:
                    raise Invalid(f"it unpacks to over {size_text(MAX_UNPACKED_BYTES)}; split it")
                elif is_document(found.name):
                    yield from within(found, depth + 1)
                else:
                    yield FileNotice(found.where, "skipped: this kind of file is not read")
        except Invalid as error:
            yield ReadFailure(source.where, error.detail)
        except MemoryError:
            yield ReadFailure(source.where, "reading it takes too much memory; split it")
        except Exception as error:  # the libraries have no one error for a damaged file
            cause = f"{type(error).__name__}: {error}"[:200]
            yield ReadFailure(
                source.where, f"it is damaged, or is no {suffix_of(source.name)} file ({cause})"
            )

    return within(source, 0)


def _true_suffix(source: Source, suffix: str, head: bytes) -> str:
    """Programs save RTF or HTML as .doc, and people rename files."""
    if suffix in (".txt", ".md") or READERS[suffix].startswith(("workbooks.", "outlook.")):
        return ".pdf" if head.startswith(b"%PDF-") else suffix
    if head.startswith(_OFFICE_97):
        if suffix not in (".doc", ".docx", ".rtf") or _ENCRYPTED in source.whole():
            raise Invalid(f"it has a password, or is in an old Office format; save it as a plain {suffix}")
        return ".doc"
    if suffix in (".doc", ".rtf") and head.startswith(b"PK"):
        return ".docx"
    kind = next((kind for sign, kind in _SIGNATURES.items() if re.match(sign, head)), suffix)
    if kind == ".doc":
        raise Invalid("it is damaged, or is no .doc file")
    return kind


def _findings(source: Source) -> Findings:
    with source.path.open("rb") as file:
        head = file.read(1024)
    suffix = suffix_of(source.name)
    if suffix not in READERS:
        raise Invalid(refusal(source.name))
    if not head:
        raise Invalid("it is empty")
    suffix = _true_suffix(source, suffix, head)
    if READERS[suffix].startswith(TEXT_READERS):
        with source.path.open("rb") as file:
            declared_in = declared_charset if suffix in (".html", ".htm") else statement_charset
            declared = declared_in(file.read(_DECLARED_WITHIN))
            charset = charset_of(file, declared or source.declared_charset, source.options.encoding)
        source = replace(source, encoding=charset.name)
        if charset.doubt:
            yield FileNotice(source.where, charset.doubt)
    module, _, function = READERS[suffix].partition(".")
    yield from getattr(import_module(f"aura.files.{module}"), function)(source)
