import pytest

from agent.settings import load_settings


def test_a_variable_overrides_the_file(tmp_path, monkeypatch):
    (tmp_path / "cardiod.toml").write_text(
        '\ufeff[mqtt]\nprotocol = 5\nuser = "file"\npassword = 1234\n[backup]\nkeep = 3'
    )
    monkeypatch.setenv("CARDIOD_MQTT_USER", "variable")
    settings = load_settings()
    assert (settings.mqtt.protocol, settings.mqtt.user, settings.mqtt.password) == ("5", "variable", "1234")
    assert settings.backup.keep == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[mqtt]\nusre = 'x'", "usre"),
        ("[mqtt\n", "line 1"),
        ("[mqtt]\nprotocol = '4'", "mqtt.protocol"),
        ("mqtt = 1", "mqtt"),
    ],
)
def test_bad_settings_are_named(tmp_path, cli, text, cause):
    (tmp_path / "cardiod.toml").write_text(text)
    assert cause in cli("status", status=1).stderr


def test_a_node_cannot_hold_topic_syntax(cli, monkeypatch):
    monkeypatch.setenv("CARDIOD_MQTT_NODE", "a/#")
    assert "mqtt.node" in cli("status", status=1).stderr
