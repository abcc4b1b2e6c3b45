"""Which of Numba's internals are leaned on, and whether this Numba has them.

Each set only saves time. Without it, kernels are compiled by Numba's public means and give the same bits.
`WAYMIND_PUBLIC_NUMBA=1` does without them all.
"""

import os
import pkgutil
import warnings

import numba

# Methods that are overridden are listed too, since a renamed one would be ignored in silence.
_FOR_LINKING = (
    "numba.core.base:BaseContext.get_abi_sizeof",
    "numba.core.codegen:JITCodeLibrary._get_module_for_linking",
    "numba.core.codegen:JITCodeLibrary._optimize_final_module",  # which a helper is spared
    "numba.core.codegen:JITCodeLibrary._optimize_functions",
    "numba.core.codegen:JITCodeLibrary.codegen",
    "numba.core.codegen:JITCodeLibrary.enable_object_caching",
    "numba.core.codegen:JITCodeLibrary.finalize",
    "numba.core.codegen:JITCodeLibrary.get_defined_functions",
    "numba.core.codegen:JITCPUCodegen.set_env",
    "numba.core.compiler:Compiler.define_pipelines",
    "numba.core.compiler_machinery:CompilerPass.name",
    "numba.core.options:DefaultOptions.no_cpython_wrapper",
    "numba.core.typing.context:BaseContext.resolve_function_type",
    "numba.core.typing.templates:_OverloadFunctionTemplate._get_impl",
    "numba.core.typing.templates:infer_global",
    "numba.core.typing.templates:make_overload_template",
)
_FOR_CACHING = (
    "numba.core.caching:NullCache.load_overload",
    "numba.core.caching:NullCache.save_overload",
    "numba.core.codegen:JITCPUCodegen.magic_tuple",
    "numba.core.codegen:JITCodeLibrary.has_dynamic_globals",
    "numba.core.compiler:CompileResult._rebuild",
    "numba.core.compiler:CompileResult._reduce",
    "numba.core.dispatcher:Dispatcher.enable_caching",  # which sets the `_cache` that is replaced
    "numba.core.registry:CPUTarget.target_context",
    "numba.core.serialize:dumps",
    "numba.misc.appdirs:AppDirs",
)
_FOR_LEAN_CALLS = (
    "numba.core.dispatcher:Dispatcher.compile",
    "numba.core.dispatcher:Dispatcher.disable_compile",
    "numba.core.options:DefaultOptions._nrt",
    "numba.core.options:DefaultOptions.no_cfunc_wrapper",
)


def _has(names: tuple[str, ...], loss: str) -> bool:
    if os.environ.get("WAYMIND_PUBLIC_NUMBA") == "1":
        return False
    for name in names:
        try:
            pkgutil.resolve_name(name)
        except (ImportError, AttributeError):
            warnings.warn(f"Numba {numba.__version__} has no {name}, so {loss}", RuntimeWarning, stacklevel=2)
            return False
    return True


HAS_LINKING = _has(_FOR_LINKING, "waymind compiles more slowly")
HAS_LEAN_CALLS = _has(_FOR_LEAN_CALLS, "waymind's kernels run more slowly")
HAS_CACHING = HAS_LEAN_CALLS and _has(_FOR_CACHING, "waymind compiles at every launch")
