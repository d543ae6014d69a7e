"""Read a study from YAML or a dict, and say plainly what is wrong with it."""

from __future__ import annotations

import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import BaseModel, ValidationError

from upliftdb.errors import StudyError, listing, suggestion
from upliftdb.loading.text import detect_encoding
from upliftdb.study.schema import Study
from upliftdb.study.sections import Source, as_list


class _TextLoader(yaml.SafeLoader):
    """Keeps `No`, `off` and `007` as typed; the schema gives each setting its type."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is set twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


def read_settings(path: Path) -> dict[str, Any]:
    """The study file's settings, not yet validated."""
    try:
        content = path.read_bytes()
        settings = yaml.load(content.decode(detect_encoding(content)), _TextLoader)
    except OSError as error:
        raise StudyError(f"Cannot read the study file {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise StudyError(f"{path}{line}, is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, UnicodeError):
        settings = None
    if not isinstance(settings, dict):
        raise StudyError(f"{path} is not a study file: it should hold YAML settings like `name:`.")
    return settings


def parse_study(settings: Mapping[str, Any], folder: Path) -> Study:
    """Validate settings, and anchor their file names at `folder`."""
    settings = dict(settings)
    _refuse_open_questions(as_list(settings.pop("questions", None)))
    try:
        study = Study.model_validate(settings)
    except ValidationError as error:
        # A mistyped required key is also reported as missing; the typo is the cause.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise StudyError(_explain(problems[0])) from None
    for source in filter(None, [study.source, study.score, *study.side_sources()]):
        _anchor(source, folder)
    return study


def _refuse_open_questions(questions: list[Any]) -> None:
    """A draft lists what only its user can know, so that no guess at it becomes a result."""
    if questions:
        raise StudyError(
            "The study is a draft with open questions. For each, correct the study if the guess "
            "is wrong, then delete its line under `questions`."
            + "".join(f"\n- {question}" for question in questions)
        )


def parse_source(settings: Mapping[str, Any]) -> Source:
    try:
        return _anchor(Source.model_validate(settings), Path.cwd())
    except ValidationError as error:
        raise StudyError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _anchor(source: Source, folder: Path) -> Source:
    for key in ("path", "database"):
        if place := getattr(source, key):
            files = [(folder / file.expanduser()).resolve() for file in as_list(place)]
            setattr(source, key, files if len(files) > 1 else files[0])
    return source


def read_study(path: Path) -> Study:
    return parse_study(read_settings(path), path.parent)


def _explain(problem: Mapping[str, Any]) -> str:
    keys = [key for key in problem["loc"] if isinstance(key, str) and "[" not in key]
    setting = ".".join(keys)
    if problem["type"] == "extra_forbidden":
        known = _keys_under(keys[:-1])
        hint = suggestion(keys[-1], known) or f" The keys here are {listing(known, 30)}."
        return f"The study has an unknown key, '{setting}'.{hint}"
    if problem["type"] == "missing":
        return f"The study needs '{setting}'; add it."
    if problem["type"] == "model_type":
        return f"The study's '{setting}' should hold the keys {listing(_keys_under(keys))}."
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] != "value_error":
        reason = f"{reason[0].lower()}{reason[1:]}, not {str(problem['input'])[:60]!r}"
    return f"The study's '{setting}' is wrong: {reason}." if keys else f"In the study, {reason}."


def _keys_under(keys: list[str]) -> list[str]:
    section: type[BaseModel] = Study
    for key in keys:
        # A key that is no field is a name of the user's own.
        if key in section.model_fields:
            section = next(_sections(section.model_fields[key].annotation))
    return list(section.model_fields)


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _sections(argument)
