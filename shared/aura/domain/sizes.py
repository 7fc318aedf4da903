"""The largest file, which the client checks too, and a size in words."""

MAX_FILE_BYTES = 2 * 2**30


def size_text(size: int) -> str:
    return f"{size // 2**30} GiB" if size >= 2**30 else f"{size // 2**20} MiB"
