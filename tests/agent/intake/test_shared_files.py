"""One file that holds the readings of two people."""

from tests.support.files import bring, exported

LOG = {"log.csv": "date,user,sys,dia\n2025-03-04 07:05,1,131,84\n2025-03-04 07:10,2,152,95\n"}


def test_each_users_times_are_in_their_own_zone(cli, tmp_path):
    cli("person", "add", "anna", "--timezone", "Asia/Tokyo")
    cli("person", "add", "bob", "--timezone", "America/New_York")
    summary = bring(cli, tmp_path / "in", LOG, "--user", "1=anna", "--user", "2=bob")
    assert summary["taken"] == {"blood-pressure readings": 2}
    assert exported(cli, "blood-pressure", "--person", "anna") == [
        ("2025-03-04T07:05:00+09:00", 131, 84, None)
    ]
    assert exported(cli, "blood-pressure", "--person", "bob") == [
        ("2025-03-04T07:10:00-05:00", 152, 95, None)
    ]


def test_importing_again_corrects_users_who_were_swapped(cli, tmp_path):
    cli("person", "add", "anna")
    cli("person", "add", "bob")
    bring(cli, tmp_path / "in", LOG, "--user", "1=bob", "--user", "2=anna")
    bring(cli, tmp_path / "in", LOG, "--user", "1=anna", "--user", "2=bob")
    assert [row[1] for row in exported(cli, "blood-pressure", "--person", "anna")] == [131]
    assert [row[1] for row in exported(cli, "blood-pressure", "--person", "bob")] == [152]
