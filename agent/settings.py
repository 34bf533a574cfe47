"""Settings: a TOML file, with every key overridden by CARDIOD_<SECTION>_<KEY>."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from agent.errors import Failure

SYSTEM_FILE = Path("/etc/cardiod/cardiod.toml")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Data(Section, frozen=True):
    dir: str = msgspec.field(default_factory=lambda: platformdirs.user_data_dir("cardiod"))

    @property
    def path(self) -> Path:
        return Path(self.dir).expanduser().absolute()


class Mqtt(Section, frozen=True):
    url: str = "mqtt://127.0.0.1:1883"
    protocol: Literal["5", "3.1.1"] = "5"
    node: Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9_-]{0,64}\Z")] = ""
    user: str = ""
    password: str = ""
    ca: str = ""


class Bluetooth(Section, frozen=True):
    adapter: str = ""


class Pressure(Section, frozen=True):
    model: Literal["default", "rfsv"] = "default"
    scheme: Literal["esc", "acc-aha"] = "esc"


class Backup(Section, frozen=True):
    dir: str = ""
    keep: Annotated[int, msgspec.Meta(ge=0)] = 7


class Web(Section, frozen=True):
    listen: str = "127.0.0.1:8470"
    password: str = ""


class HomeAssistant(Section, frozen=True):
    discovery: bool = True
    prefix: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_-]+(/[A-Za-z0-9_-]+)*\Z")] = "homeassistant"


class Settings(Section, frozen=True):
    data: Data = msgspec.field(default_factory=Data)
    mqtt: Mqtt = Mqtt()
    bluetooth: Bluetooth = Bluetooth()
    pressure: Pressure = Pressure()
    backup: Backup = Backup()
    web: Web = Web()
    homeassistant: HomeAssistant = HomeAssistant()


def settings_file() -> Path:
    if named := os.environ.get("CARDIOD_CONFIG"):
        return Path(named)
    personal = platformdirs.user_config_path("cardiod") / "cardiod.toml"
    return SYSTEM_FILE if SYSTEM_FILE.exists() and not personal.exists() else personal


def load_settings() -> Settings:
    path = settings_file()
    values: dict[str, Any] = {}
    try:
        if path.exists() or os.environ.get("CARDIOD_CONFIG"):
            values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for section in msgspec.structs.fields(Settings):
            given = values.setdefault(section.name, {})
            for key in msgspec.structs.fields(section.type) if isinstance(given, dict) else ():
                if variable := os.environ.get(f"CARDIOD_{section.name}_{key.name}".upper()):
                    given[key.name] = variable
                elif type(given.get(key.name)) is int:
                    given[key.name] = str(given[key.name])  # `protocol = 5` needs no quotes
        return msgspec.convert(values, Settings, strict=False)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise Failure(f"The settings in {path} or a CARDIOD_ variable cannot be used: {error}") from None
