"""Finds a Jinja template's faults and the names it reads, without rendering it."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.parser import Parser

from promptc.errors import Fault, InputError, suggest
from promptc.spec.block_options import DEF_DATA_RULES, DEF_RULES, read_options
from promptc.spec.model import NameUse, Template
from promptc.spec.mustache import CONTEXT

MAX_INCLUDE_DEPTH = 16
EXTENSIONS = ("jinja2.ext.loopcontrols", "jinja2.ext.do")
FUNCTIONS = ("def", "defData", "image", "read", "glob", "grep", "chunk", "pages", "definitions", "skip")
JINJA_FUNCTIONS = ("range", "dict", "cycler", "joiner", "namespace")
BUILT_IN_NAMES = frozenset((*JINJA_FUNCTIONS, "git", "files", "vars"))

_SYNTAX = Environment(extensions=EXTENSIONS, keep_trailing_newline=True)
_RUN_FIRST: dict[type, tuple[str, ...]] = {
    nodes.For: ("iter", "target"),
    nodes.Assign: ("node",),
    nodes.With: ("values",),
}
_IMPLICIT = frozenset(("loop", "caller", "varargs", "kwargs", "self", "super"))


def parse(text: str, expression: bool = False, environment: Environment = _SYNTAX) -> nodes.Template:
    with warnings.catch_warnings():
        # A regex such as '\w' in a string literal is an unknown escape to Python.
        warnings.simplefilter("ignore", DeprecationWarning)
        if not expression:
            return environment.parse(text)
        parser = Parser(environment, text, state="variable")
        value = parser.parse_expression()
        if not parser.stream.eos:
            raise TemplateSyntaxError(f"unexpected '{parser.stream.current.value}'", parser.stream.current.lineno)
        tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), value, lineno=1)], lineno=1)
        tree.set_environment(environment)
        return tree


def analyse(template: Template, fragment: Callable[[str], Template]) -> list[Fault]:
    """Fills `template.uses`. `fragment` loads an included file."""
    walk = _Walk(template.uses, fragment)
    walk.template(template, set(_IMPLICIT))
    return walk.faults


class _Walk:
    def __init__(self, uses: dict[str, NameUse], fragment: Callable[[str], Template]) -> None:
        self.uses = uses
        self.fragment = fragment
        self.faults: list[Fault] = []
        self.stack: list[Template] = []
        self.included: set[str] = set()
        self.sometimes_set: set[str] = set()

    def template(self, template: Template, bound: set[str]) -> None:
        if not template.expression and "{" not in template.text:
            return
        self.stack.append(template)
        try:
            self.visit(parse(template.text, template.expression), bound)
        except TemplateSyntaxError as error:
            hint = "put text that holds '{#' between {% raw %} and {% endraw %}" if "comment" in str(error) else ""
            self.faults.append(Fault(f"template: {error.message}", template.position(error.lineno), hint))
        except (RecursionError, ValueError):
            self.faults.append(Fault("template: nested too deeply, or a number is too long", template.position(1)))
        self.stack.pop()

    def fault(self, message: str, node: nodes.Node, word: str, hint: str = "") -> None:
        self.faults.append(Fault(message, self.stack[-1].position(node.lineno, word), hint))

    def use(self, name: str, node: nodes.Node, guarded: bool = False, attribute: str | None = None) -> None:
        first = self.uses.setdefault(name, NameUse(self.stack[-1], node.lineno, name, guarded, attribute))
        if guarded and not first.guarded:
            self.uses[name] = replace(first, guarded=True)

    def visit(self, node: nodes.Node, bound: set[str]) -> None:
        match node:
            case nodes.Getitem(node=nodes.Name(name=name), arg=nodes.Const(value=str(tag))) if name == CONTEXT:
                # Inside a section, a name may belong to the section's value.
                if variable := tag.lstrip("#^&").partition(".")[0]:
                    self.use(variable, node, guarded=CONTEXT in bound or tag[0] in "#^")
            case nodes.Name(ctx="load", name=name) if name not in bound:
                self.use("*" if name == "vars" else name, node, guarded=name in self.sometimes_set)
            case nodes.If():
                self.branches(node, bound)
            case nodes.Name(ctx="store" | "param", name=name):
                bound.add(name)
            case (
                nodes.Getitem(node=nodes.Name(name="vars"), arg=nodes.Const(value=str(name)))
                | nodes.Getattr(node=nodes.Name(name="vars"), attr=name)
            ) if "vars" not in bound and not (isinstance(node, nodes.Getattr) and hasattr(dict, name)):
                self.use(name, node)
            case nodes.Getattr(node=nodes.Name(name=name), attr=attribute) if name not in bound and name != "vars":
                self.use(name, node, name in self.sometimes_set, attribute)
            case nodes.Call(node=nodes.Name(name=name)) if name in FUNCTIONS:
                if name in ("def", "defData") and name not in bound:
                    self.block(name, node)
                for child in node.iter_child_nodes(exclude=("node",)):
                    self.visit(child, bound)
            case nodes.Include() | nodes.Extends() | nodes.Import() | nodes.FromImport():
                self.include(node, bound)
            case _:
                self.check(node, bound)
                scoped = isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.With)
                inner = set(bound) if scoped else bound
                for child in _in_order(node):
                    self.visit(child, inner)

    def branches(self, node: nodes.If, bound: set[str]) -> None:
        """A name that only some branches set can still come from the caller."""
        outcomes = []
        for branch in (node, *node.elif_, None):
            inner = set(bound)
            for child in (branch.test, *branch.body) if branch else node.else_:
                self.visit(child, inner)
            outcomes.append(inner)
        bound |= set.intersection(*outcomes)
        self.sometimes_set |= set.union(*outcomes) - bound

    def check(self, node: nodes.Node, bound: set[str]) -> None:
        match node:
            case nodes.Macro(name=name):
                bound.add(name)
            case nodes.Filter(name=name, node=subject) | nodes.Test(name=name, node=subject):
                kind, known = ("filter", _SYNTAX.filters) if isinstance(node, nodes.Filter) else ("test", _SYNTAX.tests)
                if name not in known:
                    self.fault(f"unknown {kind} '{name}'", node, name, suggest(name, known))
                guards = name in ("default", "d", "defined", "undefined")
                if guards and isinstance(subject, nodes.Name) and subject.name not in bound:
                    self.use(subject.name, subject, guarded=True)
                elif guards and "vars" not in bound:
                    match subject:
                        case (
                            nodes.Getitem(node=nodes.Name(name="vars"), arg=nodes.Const(value=str(key)))
                            | nodes.Getattr(node=nodes.Name(name="vars"), attr=key)
                        ):
                            self.use(key, subject, guarded=True)
            case nodes.Call(node=nodes.Name(name=name)) if name not in bound and name not in BUILT_IN_NAMES:
                if name not in self.sometimes_set and not any(
                    macro.name == name for macro in parse(self.stack[-1].text).find_all(nodes.Macro)
                ):
                    self.fault(f"unknown function '{name}'", node, name, suggest(name, FUNCTIONS + JINJA_FUNCTIONS))

    def block(self, function: str, call: nodes.Call) -> None:
        if len(call.args) > 2:
            hint = f'give options by name, as in {function}("FILE", files, lineNumbers=true)'
            self.fault(f"{function}() takes a name and one value", call, function, hint)
        for option in call.kwargs:
            value = option.value.value if isinstance(option.value, nodes.Const) else None
            try:
                read_options(function, {option.key: value}, DEF_RULES if function == "def" else DEF_DATA_RULES)
            except InputError as error:
                # The two arguments may be given by name too.
                if option.key not in ("name", "value", "data"):
                    self.fault(error.faults[0].message, option, option.key, error.faults[0].hint)

    def include(self, node: nodes.Include | nodes.Extends | nodes.Import | nodes.FromImport, bound: set[str]) -> None:
        self.visit(node.template, bound)
        if not isinstance(node.template, nodes.Const):
            self.use("*", node)
        elif len(self.stack) > MAX_INCLUDE_DEPTH:
            self.fault(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep", node, "")
        elif (name := str(node.template.value)) not in self.included:
            self.included.add(name)
            try:
                self.template(self.fragment(name), set(bound))
            except InputError as error:
                if not getattr(node, "ignore_missing", False):
                    self.fault(error.faults[0].message, node, name, error.faults[0].hint)
        if isinstance(node, nodes.Import):
            bound.add(node.target)
        elif isinstance(node, nodes.FromImport):
            bound.update(name if isinstance(name, str) else name[1] for name in node.names)


def _in_order(node: nodes.Node) -> Iterator[nodes.Node]:
    """Children in the order in which they run: a value is read before its target is set."""
    first = _RUN_FIRST.get(type(node), ())
    for name in first:
        yield from node.iter_child_nodes(only=(name,))
    yield from node.iter_child_nodes(exclude=first)
