"""Compiles a helper once, and only as far as linking it into a kernel needs.

Numba's `register_jitable` compiles a function anew for each kind of caller, and each time optimises it and
emits machine code that nothing ever runs. Leaving that out halves a cold start.
"""

import copy
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from numba.core import codegen, compiler
from numba.core.typing.templates import infer_global, make_overload_template


def register_link_only(function: Callable[..., Any], options: dict[str, Any]) -> None:
    options = {**options, "no_cpython_wrapper": True, "pipeline_class": _LinkOnlyCompiler}
    template: Any = make_overload_template(function, lambda *_, **__: function, options, False, "never")
    compiled: dict[object, object] = {}

    class Once(template):  # type: ignore[misc]
        def _get_impl(self, arguments: Any, keywords: Any) -> object:
            key = tuple(arguments), tuple(keywords.items())
            if key not in compiled:
                compiled[key] = super()._get_impl(arguments, keywords)
            return compiled[key]

    infer_global(function, numba.types.Function(Once))


class _LinkOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), "helper")


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        """With no machine code, there is no place to store a Python environment, nor any use for one."""
        without_environment = copy.copy(self._codegen)
        without_environment.set_env = lambda *_: None
        return without_environment

    def _optimize_functions(self, module: Any) -> None:
        """Numba's own readies its passes anew for each function, even one that is only declared."""
        defined = [function for function in module.functions if not function.is_declaration]
        super()._optimize_functions(SimpleNamespace(functions=defined))

    def _optimize_final_module(self) -> None:
        """The kernel that links it optimises it, in place."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
