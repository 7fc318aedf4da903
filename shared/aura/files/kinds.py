"""The kinds of file that are read, by the ending of their names."""

import re
from pathlib import PurePath

MAP_NAME = "aura-map.toml"
PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
# Named and not imported, since their libraries are slow to load.
READERS = {
    **dict.fromkeys((".txt", ".text"), "documents.text"),
    **dict.fromkeys((".md", ".markdown"), "documents.markdown"),
    **dict.fromkeys((".html", ".htm"), "documents.html"),
    ".pdf": "pdf.pdf",
    **dict.fromkeys(PICTURES, "pictures.picture"),
    **dict.fromkeys((".docx", ".docm"), "word.docx"),
    ".doc": "word.doc",
    ".odt": "odt.odt",
    ".rtf": "rtf.rtf",
    ".eml": "mail.eml",
    ".mbox": "mail.mbox",
    ".msg": "outlook.msg",
    **dict.fromkeys((".csv", ".tsv"), "delimited.delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbooks.workbook"),
    ".json": "json_files.json_file",
    **dict.fromkeys((".jsonl", ".ndjson"), "json_files.json_lines"),
    ".zip": "archives.archive",
}
TEXT_READERS = ("documents.", "delimited.", "json_files.")  # those of files that are text throughout
_SAVE_AS = {
    ".pages": ".docx",
    ".numbers": ".xlsx",
    **dict.fromkeys((".ppt", ".pptx", ".odp"), ".pdf"),
    ".pst": ".mbox",
    **dict.fromkeys((".rar", ".7z", ".tar", ".gz", ".tgz"), ".zip"),
}
DOCUMENTS = (*READERS, *_SAVE_AS)
TABLES = tuple(
    suffix for suffix, reader in READERS.items() if reader.startswith(("delimited.", "workbooks."))
)
LITTER = re.compile(r"^(\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$)", re.IGNORECASE)


def suffix_of(name: str) -> str:
    return ".mbox" if name == "mbox" else PurePath(name).suffix.lower()


def is_document(name: str) -> bool:
    """Whether passing over it would lose something. Sounds, films and programs are passed over."""
    return suffix_of(name) in DOCUMENTS


def is_litter(name: str) -> bool:
    """What editors and systems leave in a folder."""
    return LITTER.match(name) is not None


def refusal(name: str) -> str:
    suffix = suffix_of(name)
    if suffix in _SAVE_AS:
        return f"{suffix} files are not read; save it as {_SAVE_AS[suffix]}"
    return f"this kind of file is not read; those that are end in {', '.join(READERS)}"
