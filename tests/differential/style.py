"""What one program is like. Each draws its own style, so rare mixtures of features get their turn."""

import math
import random

_SIZE_POOLS = [
    (8,),
    (16,),
    (4, 8),
    (8, 16, 32),
    (2, 4, 8),
    (12, 24),
    (4, 6, 12),
    (1, 4, 8),
    (1, 2, 3, 4, 6),
    (3, 5, 8, 10),
    (2, 6, 9, 16, 18),
]


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def subset(self, items, probability=0.5):
        return [item for item in items if self.random() < probability]

    def shuffled(self, items):
        items = list(items)
        self.shuffle(items)
        return items

    def divisor(self, number):
        return self.choice([d for d in range(1, min(number, 64) + 1) if number % d == 0] or [1])

    def factors(self, number, count):
        """Returns `count` numbers whose product is `number`."""
        factors = []
        for _ in range(count - 1):
            factors.append(self.divisor(number // math.prod(factors)))
        return self.shuffled([*factors, number // math.prod(factors)])


class Style:
    """The chance of each feature; most are off in most programs."""

    def __init__(self, dice):
        def sometimes(share, *chances):
            return dice.choice(chances) if dice.chance(share) else 0.0

        self.sizes = dice.choice(_SIZE_POOLS) + ((0,) if dice.chance(0.02) else ())
        self.ranks = dice.choice([(1,), (2,), (2,), (1, 2), (2, 3), (0, 1, 2, 3), (3, 4)])
        self.length = dice.choice([2, 4, 6, 9, 14, 22])
        self.sharded_argument = dice.choice([0.3, 0.6, 0.9])
        self.sharded_result = dice.choice([0.0, 0.3, 0.7])
        self.sharded_op = dice.choice([0.0, 0.05, 0.15, 0.35])
        self.axis_used = dice.choice([0.3, 0.5, 0.8])
        self.open = dice.choice([0.2, 0.6, 0.85, 1.0])
        self.sub_axis = sometimes(0.5, 0.15, 0.5)
        self.priority = sometimes(0.35, 0.15, 0.5)
        self.replicated = sometimes(0.4, 0.1, 0.4)
        self.unreduced = sometimes(0.15, 0.1, 0.3)
        self.other_mesh = sometimes(0.3, 0.1, 0.3)
        self.inline_mesh = sometimes(0.08, 0.2, 0.8)
        self.size_one_axis = sometimes(0.15, 0.3)
        self.dead_code = sometimes(0.3, 0.3, 0.8)
        self.repeated_sharding = sometimes(0.5, 0.3, 0.7)
        self.given_rule = sometimes(0.1, 0.2)
        self.tokens = sometimes(0.15, 0.3)
