"""The `cardiod` command. Commands import what they need when they run, so that each starts quickly."""

import errno
import importlib
import pkgutil
import sqlite3
from typing import Any

import click

from agent.cli.common import commands
from agent.errors import Failure, WrongCall


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WrongCall as error:
            raise click.UsageError(str(error)) from None
        except Failure as error:
            raise click.ClickException(str(error)) from None
        except sqlite3.DatabaseError as error:
            from agent.store.damage import explain

            raise click.ClickException(explain(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(_in_words(error)) from None


def _in_words(error: OSError) -> str:
    from agent.store.damage import READ_ONLY

    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
    return f"{cause}. {READ_ONLY}" if error.errno == errno.EROFS else f"{cause}."


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="cardiod")
def main() -> None:
    """Keep heart rate and blood pressure at home, learn from them, and publish over MQTT."""


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
for command in commands.commands.values():
    main.add_command(command)
