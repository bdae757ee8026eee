"""The public API's descriptor set, with its comments, as a Markdown page."""

import html
import re
from collections.abc import Iterator, Sequence

from google.protobuf import descriptor_pb2 as pb

_PACKAGE = "citeproof.gateway.v1"
_HEAD = f"""# API reference

Generated from the protos of `{_PACKAGE}` by `make stubs`. In JSON, field names are in lowerCamelCase unless another is
shown. Where a field has no note, its name and its type's section say it all.
[API](api.md) covers transports, retries and errors.
"""
Place = tuple[int, ...]


def page(descriptors: bytes) -> str:
    files = [each for each in pb.FileDescriptorSet.FromString(descriptors).file if each.package == _PACKAGE]
    sections = [_File(each) for each in sorted(files, key=lambda each: each.name)]
    parts = [
        _HEAD,
        " · ".join(_link(service.name) for each in sections for service in each.file.service) + "\n",
        *(part for each in sections for part in each.services()),
        *(part for each in sections for part in each.types()),
    ]
    return "\n".join(parts)


class _File:
    def __init__(self, file: pb.FileDescriptorProto) -> None:
        self.file = file
        self._comments = {tuple(each.path): each.leading_comments for each in file.source_code_info.location}

    def services(self) -> Iterator[str]:
        for number, service in enumerate(self.file.service):
            at = (self.file.SERVICE_FIELD_NUMBER, number)
            rows = [
                (
                    f"`{each.name}`",
                    _link(each.input_type),
                    "stream of " * each.server_streaming + _link(each.output_type),
                    self._comment((*at, service.METHOD_FIELD_NUMBER, index)),
                )
                for index, each in enumerate(service.method)
            ]
            yield _section(f"## {service.name}", self._comment(at), ("RPC", "Takes", "Gives", "Does"), rows)

    def types(self) -> Iterator[str]:
        yield f"## {self.file.name.rpartition('/')[2]}\n"
        for number, message in enumerate(self.file.message_type):
            yield from self._message(message, message.name, (self.file.MESSAGE_TYPE_FIELD_NUMBER, number))
        for number, enum in enumerate(self.file.enum_type):
            yield self._enum(enum, enum.name, (self.file.ENUM_TYPE_FIELD_NUMBER, number))

    def _message(self, message: pb.DescriptorProto, name: str, at: Place) -> Iterator[str]:
        rows = [
            (_field_name(each), _field_type(each, message), self._comment((*at, message.FIELD_FIELD_NUMBER, index)))
            for index, each in enumerate(message.field)
        ]
        yield _section(f"### {name}", self._comment(at), ("Field", "Type", "Meaning"), rows)
        for index, inner in enumerate(message.nested_type):
            if not inner.options.map_entry:
                yield from self._message(inner, f"{name}.{inner.name}", (*at, message.NESTED_TYPE_FIELD_NUMBER, index))
        for index, enum in enumerate(message.enum_type):
            yield self._enum(enum, f"{name}.{enum.name}", (*at, message.ENUM_TYPE_FIELD_NUMBER, index))

    def _enum(self, enum: pb.EnumDescriptorProto, name: str, at: Place) -> str:
        rows = [
            (f"`{each.name}`", self._comment((*at, enum.VALUE_FIELD_NUMBER, index)))
            for index, each in enumerate(enum.value)
        ]
        return _section(f"### {name}", self._comment(at), ("Value", "Meaning"), rows)

    def _comment(self, at: Place) -> str:
        words = re.sub(r"buf:lint:ignore \w+|\bStored\.", "", self._comments.get(at, "")).split()
        return html.escape(" ".join(words), quote=False).replace("|", r"\|").replace("](", r"]\(")


def _section(title: str, comment: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)] if rows else ["No fields."]
    return "\n\n".join(filter(None, [title, comment, "\n".join(lines)])) + "\n"


def _field_name(field: pb.FieldDescriptorProto) -> str:
    usual = re.sub(r"_(.)", lambda found: found[1].upper(), field.name)
    return f"`{field.name}`" + f" (`{field.json_name}`)" * (field.json_name != usual)


def _field_type(field: pb.FieldDescriptorProto, message: pb.DescriptorProto) -> str:
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{message.name}.{entry.name}"):
            return "map of {} to {}".format(*(_field_type(each, entry) for each in entry.field))
    name = _link(field.type_name) if field.type_name else field.Type.Name(field.type).removeprefix("TYPE_").lower()
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, one of `{message.oneof_decl[field.oneof_index].name}`"
    return "repeated " * (field.label == field.LABEL_REPEATED) + name


def _link(name: str) -> str:
    if name.startswith(".google."):
        return name[1:]
    name = name.removeprefix(f".{_PACKAGE}.")
    return f"[{name}](#{name.lower().replace('.', '')})"
