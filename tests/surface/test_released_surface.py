from pathlib import Path

from tests.harness.surface import surface


def parts_by_name(lines):
    return {name: set(parts.split()) for name, _, parts in (line.partition(":") for line in lines)}


def breaks(released, today):
    for name, parts in released.items():
        if name not in today:
            yield f"{name} is gone"
            continue
        kept = today[name] | {each + "!" for each in today[name]}
        yield from (f"{name} lost {each}" for each in sorted(parts - kept))
        yield from (f"{name} now needs {each}" for each in sorted(today[name] - parts) if each.endswith("!"))


def test_a_program_written_against_the_release_finds_every_name_that_it_uses():
    released = parts_by_name(Path(__file__).with_name("released.txt").read_text().splitlines())
    assert list(breaks(released, parts_by_name(surface()))) == []


def test_a_lost_name_and_a_new_requirement_are_breaks_and_an_addition_is_not():
    released = parts_by_name(["a: x y! z", "b:"])
    assert list(breaks(released, parts_by_name(["a: y z new", "b: more", "c:"]))) == ["a lost x"]
    assert list(breaks(released, parts_by_name(["a: x y! z w!"]))) == ["a now needs w!", "b is gone"]
