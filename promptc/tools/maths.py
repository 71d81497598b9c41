"""Arithmetic for a model: exact on whole numbers, and bounded in time."""

import ast
import math
import operator
import re
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

from simpleeval import FunctionNotDefined, InvalidExpression, NameNotDefined, SimpleEval  # type: ignore[import-untyped]

from promptc.errors import InputError, suggest
from promptc.tools.context import ToolContext

_LONGEST_EXPRESSION = 10_000
_MOST_DIGITS = 4000
_TOO_LARGE = 10**_MOST_DIGITS
# `^` is replaced before parsing, as Python's own `^` binds more loosely than `+`.
_SIGNS = str.maketrans({"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "π": "pi", "\n": " ", "\r": " "})
_NAMES = {"pi": math.pi, "e": math.e, "tau": math.tau}


def math_eval(context: ToolContext, expression: str) -> int | float | bool:
    if len(expression) > _LONGEST_EXPRESSION:
        raise InputError(f"the expression is longer than {_LONGEST_EXPRESSION:,} characters")
    try:
        result = _evaluate(re.sub(r"\b(?:[Mm]ath|np|numpy)\.", "", expression.translate(_SIGNS)).strip())
    except SyntaxError:
        hint = "write each product with *, as in 2*(3+4), and a factorial as factorial(5)"
        raise InputError("this is not an arithmetic expression", hint=hint) from None
    except FunctionNotDefined as error:
        hint = suggest(error.func_name, _FUNCTIONS) or f"there are {', '.join(_FUNCTIONS)}"
        raise InputError(f"unknown function '{error.func_name}'", hint=hint) from None
    except NameNotDefined as error:
        raise InputError(f"unknown name '{error.name}'", hint="the constants are pi, e and tau") from None
    except OverflowError:
        hint = f"a whole number may have {_MOST_DIGITS:,} digits, and any other may reach 1e308"
        raise InputError("the result is too large", hint=hint) from None
    except ZeroDivisionError:
        raise InputError("division by zero") from None
    except (RecursionError, MemoryError):
        raise InputError("the expression is nested too deeply", hint="add many numbers with sum(a, b, …)") from None
    except (InvalidExpression, KeyError):
        hint = "use numbers without thousands separators, + - * / // % ^, comparisons and functions"
        raise InputError("only arithmetic is allowed", hint=hint) from None
    except (ValueError, TypeError) as error:
        raise InputError(f"the expression has no value: {error}") from None
    if isinstance(result, int) or (result.is_integer() and abs(result) <= 2**53):
        return result if isinstance(result, bool) else int(result)
    # A float is good for 15 digits. The rest is noise, as in 0.1 + 0.2.
    rounded = float(f"{result:.15g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e14 else rounded


def _evaluate(expression: str) -> int | float:
    evaluator = SimpleEval(
        operators={kind: partial(_checked, function) for kind, function in _OPERATORS.items()},
        functions={name: partial(_checked, function) for name, function in _FUNCTIONS.items()},
        names=_NAMES,
    )
    allowed = (ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Call)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in allowed}
    tree = ast.parse(expression, mode="eval")
    for node in ast.walk(tree):
        # `mean([1, 2])` is `mean(1, 2)`, so that no list is ever a value.
        match node:
            case ast.Call(args=[ast.List(items) | ast.Tuple(items)]):
                node.args = items
    return _number(evaluator.eval(expression, tree.body))


def _checked(function: Callable[..., Any], *arguments: Any) -> int | float:
    return _number(function(*map(_number, arguments)))


def _number(value: Any) -> int | float:
    if not isinstance(value, int | float):
        raise ValueError("only real numbers are allowed")
    if not abs(value) < _TOO_LARGE:
        raise OverflowError
    return value


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent > 0 and exponent * math.log10(abs(base)) > _MOST_DIGITS:
        raise OverflowError
    return base**exponent


def _divide(a: float, b: float) -> float:
    return a // b if isinstance(a, int) and isinstance(b, int) and a % b == 0 else a / b


def _arrangements(count: Callable[[int, int], int], n: int, k: int) -> int:
    factors = min(k, n - k) if count is math.comb else k
    # Neither count is less than (n / factors) ** factors, nor than 2 ** (factors - 1).
    if 0 < factors <= n and factors * max(math.log10(n) - math.log10(factors), 0.3) > _MOST_DIGITS:
        raise OverflowError
    return count(n, k)


def _round(value: float, digits: int = 0) -> float:
    """Halves go away from zero, as on paper: 2.5 gives 3 and 2.675 gives 2.68."""
    from decimal import ROUND_HALF_UP, Context, Decimal

    if abs(digits) > _MOST_DIGITS:
        raise OverflowError
    context = Context(prec=2 * _MOST_DIGITS + 1, rounding=ROUND_HALF_UP)
    rounded = Decimal(repr(+value)).quantize(Decimal(1).scaleb(-operator.index(digits)), context=context)
    return int(rounded) if digits <= 0 or isinstance(value, int) else float(rounded)


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: _divide, ast.Pow: _power},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.USub: operator.neg, ast.UAdd: operator.pos},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
}
_FROM_MATH = (
    "sqrt cbrt exp log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh "
    "degrees radians hypot floor ceil trunc gcd lcm"
)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
    "ln": math.log,
    "abs": abs,
    "pow": _power,
    "round": _round,
    "factorial": lambda n: _arrangements(math.perm, n, n),
    "comb": partial(_arrangements, math.comb),
    "perm": partial(_arrangements, math.perm),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values),
    "mean": lambda *values: statistics.mean(values),
    "median": lambda *values: statistics.median(values),
    "stdev": lambda *values: statistics.stdev(values),
}
