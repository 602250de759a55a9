"""Follows the fields that a template or an expression names into a contract, without running it.

So it sees every branch, and the body of a loop over a list that happens to be empty.
"""

from collections.abc import Iterator, Mapping, Sequence

from jinja2 import nodes

from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.v1.file_pb2 import File
from skillyard_skills.pack.formats import FILE

_Names = Mapping[str, pb.Parameter | None]  # None where the contract does not say.

_SAME_ITEMS = ("list", "sort", "reverse", "unique", "select", "reject", "selectattr", "rejectattr")
_ONE_ITEM = ("first", "last", "min", "max", "random")
_BY_ATTRIBUTE = ("selectattr", "rejectattr", "groupby")


def unknown_fields(tree: nodes.Node, parameters: Sequence[pb.Parameter]) -> Iterator[str]:
    """A fault for each field of an object or a row that the contract rules out."""
    return _faults(nodes.Output([tree]), {parameter.name: parameter for parameter in parameters})


def _faults(parent: nodes.Node, outer: _Names) -> Iterator[str]:
    names = dict(outer)
    for node in parent.iter_child_nodes():
        if isinstance(node, nodes.For):
            yield from _faults(nodes.Output([node.iter, *node.else_]), names)
            inner = {**names, **_bound(node.target, _item(_shape(node.iter, names)))}
            yield from _faults(nodes.Output([*filter(None, [node.test]), *node.body]), inner)
        elif isinstance(node, nodes.Assign):
            yield from _faults(nodes.Output([node.node]), names)
            names |= _bound(node.target, _shape(node.node, names))
        else:
            names |= _bound(node, None)  # Whatever else gives a name a value hides the field.
            yield from _faults(node, names)
            yield from _own_faults(node, names)


def _bound(target: nodes.Node, shape: pb.Parameter | None) -> _Names:
    if isinstance(target, nodes.Name) and target.ctx != "load":
        return {target.name: shape}
    loops = {id(loop.target) for loop in target.find_all(nodes.For)}
    stored = (n for n in target.find_all(nodes.Name) if n.ctx != "load" and id(n) not in loops)
    return dict.fromkeys(name.name for name in stored)


def _own_faults(node: nodes.Node, names: _Names) -> Iterator[str]:
    owner, path = None, ""
    match node:
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))):
            owner, path = _shape(node.node, names), name
        case nodes.Filter(node=nodes.Expr() as listed):
            given = [each.value for each in node.kwargs if each.key == "attribute"]
            given += node.args[:1] if node.name in _BY_ATTRIBUTE else []
            owner = _item(_shape(listed, names))
            path = next((str(each.value) for each in given if isinstance(each, nodes.Const)), "")
    name = path.replace(",", ".").partition(".")[0]
    if owner and name and (fields := _field_names(owner)):
        if owner.repeated and not (hasattr(list, name) or name.isdecimal()):
            yield f"{owner.name} is a list, and only its rows have fields such as {name!r}"
        elif not (owner.repeated or name in fields or hasattr(dict, name)):
            yield f"{owner.name} has no field {name!r}; the fields are: {', '.join(fields)}"


def _field_names(parameter: pb.Parameter) -> list[str]:
    if parameter.rules.format == FILE:
        return [field.name for field in File.DESCRIPTOR.fields]
    return [field.name for field in parameter.fields] if parameter.closed else []


def _shape(node: nodes.Node | None, names: _Names) -> pb.Parameter | None:
    match node:
        case nodes.Name(name=name):
            return names.get(name)
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))):
            owner = _shape(node.node, names)
            fields = owner.fields if owner and not owner.repeated else ()
            return next((field for field in fields if field.name == name), None)
        case nodes.Getitem(arg=nodes.Slice()):
            return _shape(node.node, names)
        case nodes.Filter(name=name) if name in _SAME_ITEMS:
            listed = _shape(node.node, names)
            return listed if listed and listed.repeated else None
        case nodes.Filter(name=name) if name in _ONE_ITEM:
            return _item(_shape(node.node, names))
        case nodes.Getitem():
            return _item(_shape(node.node, names))
    return None


def _item(listed: pb.Parameter | None) -> pb.Parameter | None:
    if not (listed and listed.repeated):
        return None
    item = pb.Parameter()
    item.CopyFrom(listed)
    item.repeated = False
    return item
