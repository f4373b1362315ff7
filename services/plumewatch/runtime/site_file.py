"""Reads a site file, and names the line, the field and the cause of each mistake."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from plumewatch.errors import InputError
from plumewatch.runtime.receivers import NoticeRules, Receiver
from plumewatch.runtime.settings import Settings, variable
from plumewatch.runtime.site import Camera, Site, View
from plumewatch.runtime.site_map import Corner, District

Place = tuple[str | int, ...]
_FIELDS = [
    field.alias or name
    for model in (Site, Camera, View, District, Corner, NoticeRules, Receiver, Settings)
    for name, field in model.model_fields.items()
]
_STRAY_IN_BRACES = (
    "part of it is not `field: value`: write decimals with a point, put a space after each colon,"
    " and quote text that holds a comma"
)


def read_site(path: Path | None) -> Site:
    if path is None:
        return Site()
    document = _Document(path)
    if not document.content:
        raise InputError(f"{path}: it is empty")
    try:
        site = Site.model_validate(document.content, context={"folder": path.parent})
    except ValidationError as error:
        for mistake in error.errors():
            document.complain(mistake["loc"], _cause(mistake))
    if document.mistakes:
        raise InputError("\n".join(dict.fromkeys(document.mistakes)))
    return site


class _Document:
    """Leaves every value as text for the model to read: YAML takes 045 for 37, and no for false."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[Place, int] = {(): 1}
        self.mistakes: list[str] = []
        try:
            root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
            self.content = self._plain(root, ()) if root else {}
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except yaml.MarkedYAMLError as error:
            # Not the whole error, which quotes the line and so might quote a password.
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(f"{path}, {_yaml_mistake(path, line, error.problem)}") from None
        except yaml.YAMLError:
            raise InputError(f"{path}: not UTF-8 or UTF-16 text: save it as UTF-8") from None
        except RecursionError:
            raise InputError(f"{path}: an alias refers to itself") from None

    def complain(self, place: Place, cause: str) -> None:
        nearest = next(place[:n] for n in range(len(place), -1, -1) if place[:n] in self._lines)
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
        where = f"{self._path}, line {self._lines[nearest]}"
        self.mistakes.append(f"{where}: {field.lstrip('.') or 'the file'}: {cause}")

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, n)) for n, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            name = str(key.value)
            if name == "<<" and isinstance(value, yaml.MappingNode):
                merged |= self._plain(value, place)
            elif not value.tag.endswith(":null"):
                self._lines[*place, name] = key.start_mark.line + 1
                if name in own:
                    self.complain((*place, name), "given twice")
                own[name] = self._plain(value, (*place, name))
            elif node.flow_style and name not in _FIELDS:
                # In braces, 33,4 is the value 33 and an empty field 4. It may be half a password.
                self.complain(place, _STRAY_IN_BRACES)
        return merged | own


def _yaml_mistake(path: Path, line: int, problem: str | None) -> str:
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
    for number, text in enumerate(lines[:line], start=1):
        if re.match(r"[\s-]*(\w+:)?\xa0", text):
            return f"line {number}: not valid YAML: a no-break space stands for a plain one"
    hint = "indent with spaces, not tabs" if "'\\t'" in (problem or "") else problem
    return f"line {line}: not valid YAML: {hint}"


def _cause(mistake: ErrorDetails) -> str:
    if mistake["type"] == "model_type":
        return "should be a set of `field: value` lines"
    if mistake["type"] != "extra_forbidden":
        return mistake["msg"].removeprefix("Value error, ").removeprefix("Input ")
    name = str(mistake["loc"][-1])
    if name == "password":
        return "passwords stay out of this file: use password_env or password_file"
    if name in ("kafka_password", "database_url"):
        return f"passwords stay out of this file: set {variable(name)}"
    near = get_close_matches(name, set(_FIELDS) - {name}, n=1)
    return "no such field here" + (f" (did you mean {near[0]}?)" if near else "")
