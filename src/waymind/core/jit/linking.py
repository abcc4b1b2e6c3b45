"""Compiles a helper once, and only as far as linking it into a kernel needs.

Numba's `register_jitable` compiles a function anew for each kind of caller, and each time links in all that
it calls, optimises it and emits machine code that nothing ever runs. Leaving that out halves a cold start.
"""

import copy
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding
from numba.core import codegen
from numba.core.typing.templates import infer_global, make_overload_template

from waymind.core.jit.passes import ShortCompiler


def register_link_only(function: Callable[..., Any], options: dict[str, Any]) -> None:
    options = {**options, "no_cpython_wrapper": True, "pipeline_class": _HelperCompiler}
    template: Any = make_overload_template(function, lambda *_, **__: function, options, False, "never")
    compiled: dict[object, object] = {}

    class Once(template):  # type: ignore[misc]
        def _get_impl(self, arguments: Any, keywords: Any) -> object:
            key = tuple(arguments), tuple(keywords.items())
            if key not in compiled:
                compiled[key] = super()._get_impl(arguments, keywords)
            return compiled[key]

    infer_global(function, numba.types.Function(Once))


class KernelCompiler(ShortCompiler):
    """The only one whose functions may call a helper that was registered as link-only."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()


class _HelperCompiler(ShortCompiler):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), "helper")


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba's own readies its passes anew for each function, even one that is only declared."""
        defined = [function for function in module.functions if not function.is_declaration]
        super()._optimize_functions(SimpleNamespace(functions=defined))


class _KernelLibrary(_Library):
    def finalize(self) -> None:
        """LLVM links in only what has been called so far, so each helper must come after all its callers."""
        callees_first: dict[Any, None] = {}

        def visit(caller: Any) -> None:
            for library in reversed(caller._linking_libraries):
                if library not in callees_first:
                    if isinstance(library, _HelperLibrary):
                        visit(library)
                    callees_first[library] = None

        visit(self)
        self._linking_libraries = list(reversed(callees_first))
        super().finalize()

    def _get_module_for_linking(self) -> Any:
        """Nothing links a kernel, so the cache holds only its names, and no bitcode that is slow to load."""
        names = (function.name for function in self.get_defined_functions())
        return binding.parse_assembly("".join(f'define void @"{name}"() {{ ret void }}\n' for name in names))


class _HelperLibrary(_Library):
    @property
    def codegen(self) -> Any:
        """With no machine code, there is no place to store a Python environment, nor any use for one."""
        without_environment = copy.copy(self._codegen)
        without_environment.set_env = lambda *_: None
        return without_environment

    def finalize(self) -> None:
        """The kernel that links it also links what it calls, and optimises them in place."""
        self._finalized = True
