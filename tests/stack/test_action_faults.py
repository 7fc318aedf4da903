from tests.harness.action_faults import POINTS, run


def test_killed_at_every_named_point_nothing_is_unauthorized_doubled_or_silently_missing(tmp_path):
    report = run(tmp_path, actions=100, seed=1, most_passes=60, seconds=250)
    assert set(report["kills"]) == {point for points in POINTS.values() for point in points}
    assert report["effects"] > 0
