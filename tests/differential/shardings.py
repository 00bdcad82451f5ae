"""Random meshes, and valid shardings on them."""

import math
from typing import NamedTuple

from differential.ir import Type


class Mesh(NamedTuple):
    name: str
    axes: dict[str, int]
    device_ids: tuple[int, ...] = ()

    def __str__(self):
        axes = ", ".join(f'"{name}"={size}' for name, size in self.axes.items())
        ids = f", device_ids={list(self.device_ids)}" if self.device_ids else ""
        return f"<[{axes}]{ids}>"


class Axis(NamedTuple):
    """An axis, or with a size a sub-axis."""

    name: str
    pre_size: int = 1
    size: int = 0

    def __str__(self):
        return f'"{self.name}":({self.pre_size}){self.size}' if self.size else f'"{self.name}"'

    def merges_with(self, minor):
        return self.name == minor.name and self.pre_size * self.size == minor.pre_size


def braces(items):
    return "{" + ", ".join(map(str, items)) + "}"


def per_value(shardings):
    return f"#sdy.sharding_per_value<[{', '.join(shardings)}]>"


def _random_axes(dice, style):
    sizes = dice.choice([(2,), (2, 4), (2, 4, 8), (2, 3, 4), (2, 3, 4, 6, 12), (4, 16)])
    names = dice.sample("abxyz", dice.randint(1, 4))
    return {name: 1 if dice.chance(style.size_one_axis) else dice.choice(sizes) for name in names}


def random_meshes(dice, style):
    """The first is the one that most shardings use."""
    axes = _random_axes(dice, style)
    meshes = [Mesh(dice.choice(["mesh", "m"]), axes)]
    if style.other_mesh:
        others = [
            Mesh("twin", axes),
            Mesh("other", _random_axes(dice, style)),
            Mesh("empty_mesh", {}),
            Mesh("one_device", {}, (dice.randrange(3),)),
        ]
        devices = math.prod(axes.values())
        if 1 < devices <= 64:
            others.append(Mesh("reversed", axes, tuple(reversed(range(devices)))))
        meshes += dice.sample(others, dice.randint(1, 3))
    return meshes


def _without_neighbours(axes):
    """Drops each sub-axis that the verifier would want merged into the one before it."""
    kept = []
    for axis in axes:
        if not (kept and kept[-1].merges_with(axis)):
            kept.append(axis)
    return kept


class Shardings:
    """Spells shardings, `<@mesh, [...]>`."""

    def __init__(self, dice, style):
        self.dice = dice
        self.style = style
        self.meshes = random_meshes(dice, style)
        self._earlier = {}

    def mesh(self):
        is_other = self.dice.chance(self.style.other_mesh)
        return self.dice.choice(self.meshes) if is_other else self.meshes[0]

    def mesh_with_axes(self):
        mesh = self.mesh()
        return mesh if mesh.axes else self.meshes[0]

    def reference(self, mesh):
        return f"mesh{mesh}" if self.dice.chance(self.style.inline_mesh) else f"@{mesh.name}"

    def random(self, type: Type, bound=frozenset(), closed=False):
        """A sharding for `type` that leaves the `bound` axes alone; often one seen before."""
        earlier = self._earlier.setdefault((type.shape, bound, closed), [])
        if not (earlier and self.dice.chance(self.style.repeated_sharding)):
            earlier.append(self.on_mesh(self.mesh(), type, bound, closed=closed))
            return earlier[-1]
        return self.dice.choice(earlier)

    def on_mesh(self, mesh, type, bound, leading=None, closed=False):
        """`leading` holds the manual axes that start each dimension."""
        dice, style = self.dice, self.style
        if type.shape is None or (mesh.device_ids and not mesh.axes):
            return f"<{self.reference(mesh)}, []>"
        dimensions = [[] for _ in type.shape]
        shardable = [axes for axes, size in zip(dimensions, type.shape, strict=True) if size]
        replicated, unreduced = [], []
        for axis in self._pieces(mesh, bound):
            if shardable and dice.chance(style.axis_used):
                axes = dice.choice(shardable)
                axes.insert(dice.randint(0, len(axes)), axis)
            elif dice.chance(style.replicated):
                replicated.append(axis)
            elif dice.chance(style.unreduced):
                unreduced.append(axis)
        spelled = ", ".join(
            self._dimension(leading[index] if leading else [], _without_neighbours(axes), closed)
            for index, axes in enumerate(dimensions)
        )
        text = f"<{self.reference(mesh)}, [{spelled}]"
        if replicated:
            text += f", replicated={braces(_without_neighbours(replicated))}"
        if unreduced:
            kind = dice.choice(["max", "min"]) if dice.chance(0.1) else ""
            text += f", unreduced={kind}{braces(_without_neighbours(unreduced))}"
        return text + ">"

    def _pieces(self, mesh, bound):
        """Yields the free axes in mesh order, some of them cut into sub-axes."""
        for name, size in mesh.axes.items():
            if name in bound:
                continue
            sizes = []
            if self.dice.chance(self.style.sub_axis):
                sizes = [s for s in self.dice.factors(size, self.dice.randint(2, 3)) if s > 1]
            if len(sizes) < 2:
                yield Axis(name)
                continue
            for index, piece in enumerate(sizes):
                yield Axis(name, math.prod(sizes[:index]), piece)

    def _dimension(self, manual, free, closed):
        is_open = not closed and self.dice.chance(self.style.open)
        text = braces([*manual, *free, *["?"] * is_open])
        if (free or is_open) and self.dice.chance(self.style.priority):
            text += f"p{self.dice.choice([0, 1, 1, 2, 3, 7])}"
        return text
