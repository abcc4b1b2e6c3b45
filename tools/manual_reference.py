"""A Griffe extension that makes the API reference speak in public names alone. It only reads the source."""

import ast
import copy
import dataclasses

import griffe

# The library makes these and hands them out, so how they are constructed is private.
HANDED_OUT = {
    *("Agent", "Area", "FlowField", "Group", "Memory", "Node"),
    *("Obstacle", "Path", "Reach", "Search", "View", "Views"),
}
PUBLIC_MODULES = ["steering", "events", "brains", "brains.tree", "draw", "envs", "envs.hide_and_seek_v0"]
# Private types that signatures name, and what a user knows each as.
STAND_INS = {
    "Markers": "tuple[Marker, ...]",
    "Mover": "Agent",
    "Observer": "Agent",
    "ParallelTask": "ParallelEnv",
    "PointLike": "PointLike",  # which the reference's first page explains
    "VectorTask": "VectorEnv",
}


class PublicFace(griffe.Extension):
    def on_module_members(self, *, node, mod, **_):
        """Griffe passes over `a, b = x, y`. These get the docstring that follows the line."""
        for line, following in zip(node.body, [*node.body[1:], None], strict=False):
            match line, following:
                case (
                    ast.Assign([ast.Tuple(names)], ast.Tuple(values)),
                    ast.Expr(ast.Constant(str(text))),
                ):
                    for name, value in zip(names, values, strict=True):
                        value = griffe.get_expression(value, mod)
                        constant = griffe.Attribute(name.id, lineno=line.lineno, value=value)
                        constant.docstring = griffe.Docstring(text, parent=constant)
                        mod.set_member(name.id, constant)

    def on_class_members(self, *, node, cls, **_):
        """An `__init__` for type checkers alone may hide keywords, which the dataclass's own lists."""
        for line in node.body:
            if isinstance(line, ast.If) and "**" in ast.unparse(line) and "__init__" in cls.members:
                if ast.unparse(line.test) == "TYPE_CHECKING":
                    cls.del_member("__init__")

    def on_package(self, *, pkg, loader, **_):
        griffe.DataclassesExtension().on_package(pkg=pkg, loader=loader)
        self._root, self._all = pkg, loader.modules_collection
        modules = [pkg, *(pkg[name] for name in PUBLIC_MODULES)]
        listed = [module[str(name)] for module in modules for name in module.exports]
        self._public = {each.canonical_path: each.path for each in listed}
        for path in self._public:
            thing = self._all[path]
            if thing.is_class:
                self._present_class(thing)
            else:
                self._spell_out(thing)

    def _present_class(self, cls):
        if cls.name in HANDED_OUT:
            cls.del_member("__init__")
        for name, member in cls.all_members.items():
            member = member.final_target if member.is_alias else member
            self._spell_out(member)
            if name.startswith("__") and name != "__init__":
                member.docstring = None  # which leaves it out
        if bases := self._public_bases(cls):
            cls.docstring.value = f"Derived from {' and '.join(bases)}.\n\n{cls.docstring.value}"

    def _public_bases(self, cls):
        names = []
        for base in cls.bases:
            ours = self._find(base)
            if ours is None:
                names.append(f"`{base.canonical_name}`")
            elif ours.path in self._public:
                names.append(f"[`{ours.name}`][{self._public[ours.path]}]")
            else:
                names += self._public_bases(ours)
        return names

    def _spell_out(self, thing):
        if thing.is_function:
            thing.returns = self._expanded(thing.returns)
            for each in thing.parameters:
                each.annotation, each.default = self._expanded(each.annotation), self._expanded(each.default)
        elif thing.is_attribute:
            thing.annotation = self._expanded(thing.annotation)
            is_set_in_init = thing.labels == {"instance-attribute"}
            thing.value = None if is_set_in_init else self._expanded(thing.value)

    def _expanded(self, expression):
        """With each private alias or constant replaced by what it stands for."""
        if isinstance(expression, list | tuple):
            return [self._expanded(each) for each in expression]
        if not isinstance(expression, griffe.Expr) or isinstance(expression, griffe.ExprAttribute):
            return expression
        if isinstance(expression, griffe.ExprName):
            found = self._find(expression)
            if found is None or found.path in self._public:
                return expression
            if found.name in STAND_INS:
                return griffe.get_expression(ast.parse(STAND_INS[found.name], mode="eval").body, self._root)
            if not found.is_attribute:
                return expression
            is_quoted = isinstance(found.value, str) and str(found.annotation) == "TypeAlias"
            if is_quoted:
                tree = ast.parse(ast.literal_eval(found.value), mode="eval").body
                return self._expanded(griffe.get_expression(tree, found.parent))
            return self._expanded(found.value)
        if isinstance(expression, griffe.ExprSubscript) and str(expression.left) == "Annotated":
            return self._expanded(expression.slice.elements[0])
        expanded = copy.copy(expression)
        for field in dataclasses.fields(expression):
            setattr(expanded, field.name, self._expanded(getattr(expression, field.name)))
        return expanded

    def _find(self, expression):
        """What a name stands for, if it is waymind's."""
        if not expression.canonical_path.startswith("waymind."):
            return None
        found = self._all[expression.canonical_path]
        return found.final_target if found.is_alias else found
