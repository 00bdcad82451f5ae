"""The ops with which users steer propagation."""

from differential.ir import i64


def _with_sharding(b, name, x, closed=False):
    return b.emit(name, [x], [x.type], sharding=f"#sdy.sharding{b.sharding(x.type, closed)}")[0]


def constraint(b):
    _with_sharding(b, "sdy.sharding_constraint", b.tensor(None), closed=b.dice.chance(0.5))


def constraint_chain(b):
    """Only the ends of the chain stay in sight: another use of a link would break it."""
    x = last = b.tensor(None)
    for index in range(b.dice.randint(2, 3)):
        if index:
            b.values.remove(last)
        last = _with_sharding(b, "sdy.sharding_constraint", last, closed=b.dice.chance(0.5))
    b.op("add", [x, b.of_type(x.type)], [x.type])


def reshard(b):
    _with_sharding(b, "sdy.reshard", b.tensor(None), closed=b.dice.chance(0.5))


def barrier(b):
    x = b.tensor(None)
    b.op("sdy.propagation_barrier", [x], [x.type], allowed_direction=f"{b.dice.randrange(3)} : i32")


def group(b):
    dice, groups = b.dice, b.context.groups
    x = b.tensor(None)
    for member in [x, *(b.of_shape(x.shape) for _ in range(dice.randint(0, 2)))]:
        key = (x.shape, b.manual_scope, dice.chance(0.25))
        group_id = groups.setdefault(key, 100 * dice.randrange(4) + len(groups))
        b.emit("sdy.sharding_group", [member], [], group_id=i64(group_id))
