"""Follows Triton through a kernel's source, to say where its code differs from that."""

from __future__ import annotations

import ast
import dataclasses
import re
from typing import Any

import triton.language
from triton.compiler.code_generator import CodeGenerator

_REMOVED = "Triton has removed this loop, or moved its load out of it, so it waits for nothing"
_NOT_VOLATILE = 'Triton 3.6 drops volatile=True from a load without cache_modifier=".cv"'


@dataclasses.dataclass
class _Load:
    file: str
    line: int
    polls: bool  # It is in the condition of a while loop.
    loses_volatile: bool


_loads: list[_Load] = []
_conditions: set[ast.AST] = set()
_polling_calls: list[tuple[str, int]] = []


def _lines_that_load(ir: str) -> set[int]:
    """With those of the calls that they have been inlined into."""
    pattern = r"^!(\d+) = (?:distinct )?!DILocation\(line: (\d+).*?(?:inlinedAt: !(\d+))?\)$"
    places = {name: (int(line), caller) for name, line, caller in re.findall(pattern, ir, re.M)}
    lines = set()
    for name in re.findall(r"[ .]load\b.*!dbg !(\d+)", ir):
        while name in places:
            line, name = places[name]
            lines.add(line)
    return lines


def take_remarks(ir: str) -> list[tuple[str, int, str]]:
    """For the kernel that has just been compiled. Each has a file, a line and a sentence."""
    kept = _lines_that_load(ir)
    remarks = [(one.file, one.line, _NOT_VOLATILE) for one in _loads if one.loses_volatile]
    polls = [one for one in _loads if one.polls]
    remarks += [(one.file, one.line, _REMOVED) for one in polls if one.line not in kept]
    _loads.clear()
    _conditions.clear()
    return list(dict.fromkeys(remarks))


def _value_of(option: Any) -> Any:
    return getattr(option, "value", option)


def install() -> None:
    call, visit_while = CodeGenerator.call_Function, CodeGenerator.visit_While

    def visit_loop(self: Any, node: ast.While) -> Any:
        _conditions.update(ast.walk(node.test))
        return visit_while(self, node)

    def call_at_its_start(self: Any, node: Any, function: Any, values: Any, options: Any) -> Any:
        if not isinstance(node, ast.Call):
            return call(self, node, function, values, options)
        here = (self.file_name, self.begin_line + node.lineno)
        # Triton would give the call the place of its last argument, and count columns from 0.
        self.builder.set_loc(self.builder.create_loc(*here, node.col_offset + 1))
        outer = _polling_calls[:]
        if node in _conditions:
            _polling_calls.append(here)
        if function is triton.language.load:
            is_cached = _value_of(options.get("cache_modifier")) != ".cv"
            loses_volatile = bool(_value_of(options.get("volatile"))) and is_cached
            _loads.append(_Load(*[*_polling_calls, here][0], bool(_polling_calls), loses_volatile))
        try:
            return call(self, node, function, values, options)
        finally:
            _polling_calls[:] = outer

    CodeGenerator.call_Function, CodeGenerator.visit_While = call_at_its_start, visit_loop
