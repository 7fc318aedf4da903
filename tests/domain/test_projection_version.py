import ast
import hashlib
from pathlib import Path

from aura.store import schema

PINNED = (2, "efd3858179a349a2")


def test_a_change_to_the_tables_or_the_fold_is_weighed_against_their_version():
    folder = Path(schema.__file__).parent
    code = [ast.unparse(ast.parse(each.read_text())) for each in sorted(folder.glob("fold/*.py"))]
    words = "".join(filter(str.isalnum, "".join([schema.TABLES, *code])))
    assert (schema.VERSION, hashlib.sha256(words.encode()).hexdigest()[:16]) == PINNED, (
        "Raise VERSION if a replay would now write other rows than the last release did. Then update PINNED."
    )
