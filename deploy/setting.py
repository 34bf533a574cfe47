"""For the installer: `setting.py FILE SECTION.KEY` prints a setting, or with `-` sets it from stdin.

Comments and every other line stay as they are.
"""

import json
import re
import sys
import tomllib
from pathlib import Path


def changed(text: str, section: str, key: str, value: str) -> str:
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
    found = re.search(rf"^[ \t]*\[{section}\].*\n?((?:(?![ \t]*\[).*\n?)*)", text, re.MULTILINE)
    if not found:
        return f"{text}\n[{section}]\n{line}\n"
    before, body, after = text[: found.start(1)], found[1], text[found.end(1) :]
    for start in ("", "#"):
        if old := re.search(rf"^[ \t]*{start}[ \t]*{key}[ \t]*=.*", body, re.MULTILINE):
            return before + body[: old.start()] + line + body[old.end() :] + after
    return f"{before.rstrip()}\n{line}\n{body}{after}"


def main(file: str, name: str, source: str = "") -> None:
    path, (section, key) = Path(file), name.split(".")
    text = path.read_text(encoding="utf-8-sig")
    if source:
        text = changed(text, section, key, sys.stdin.read())
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        sys.exit(f"{path} cannot be used: {error}")
    if source:
        path.write_text(text, encoding="utf-8")
    else:
        print(settings.get(section, {}).get(key, ""))


if __name__ == "__main__":
    main(*sys.argv[1:])
