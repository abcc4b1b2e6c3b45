"""Seekers learn hide and seek by proximal policy optimisation, in NumPy alone. It writes learning.png."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or its idle threads spin while the world steps

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from waymind.envs import hide_and_seek_v0

HIDERS = SEEKERS = 4
STEPS, REPEAT = 400, 4  # in an episode; and that each choice is held for
DISCOUNT, TRACE_DECAY = 0.95, 0.9
CLIP, ENTROPY_BONUS, LEARNING_RATE = 0.2, 0.01, 3e-3
HIDDEN, EPOCHS, BATCH = 64, 3, 1024


class Network:
    """One hidden layer, which feeds the logits of the actions and, last, the value. It learns by Adam."""

    def __init__(self, inputs, actions, rng):
        first = rng.normal(0, inputs**-0.5, (inputs, HIDDEN))
        self.weights = [first, np.zeros(HIDDEN), np.zeros((HIDDEN, actions + 1)), np.zeros(actions + 1)]
        self.moments = [np.zeros((2, *each.shape)) for each in self.weights]
        self.updates = 0

    def __call__(self, observations):
        """The probability of each action, the value, and the hidden layer."""
        w1, b1, w2, b2 = self.weights
        hidden = np.tanh(observations @ w1 + b1)
        out = hidden @ w2 + b2
        odds = np.exp(out[:, :-1] - out[:, :-1].max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True), out[:, -1], hidden

    def improve(self, observations, actions, old_chances, advantages, targets):
        """One step up the clipped objective, plus the entropy, minus the squared error of the value."""
        chances, values, hidden = self(observations)
        is_taken = actions[:, None] == np.arange(chances.shape[1])
        ratios = chances[is_taken] / old_chances
        is_clipped = np.where(advantages > 0, ratios > 1 + CLIP, ratios < 1 - CLIP)
        by_logits = (ratios * advantages * ~is_clipped)[:, None] * (is_taken - chances)
        logs = np.log(chances + 1e-12)
        by_logits -= ENTROPY_BONUS * chances * (logs - (chances * logs).sum(axis=1, keepdims=True))
        by_out = np.column_stack([by_logits, targets - values]) / len(actions)
        by_hidden = by_out @ self.weights[2].T * (1 - hidden**2)
        self.ascend(
            [observations.T @ by_hidden, by_hidden.sum(axis=0), hidden.T @ by_out, by_out.sum(axis=0)]
        )

    def ascend(self, gradients):
        self.updates += 1
        rate = LEARNING_RATE * (1 - 0.999**self.updates) ** 0.5 / (1 - 0.9**self.updates)
        for weights, (mean, square), gradient in zip(self.weights, self.moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weights += rate * mean / (np.sqrt(square) + 1e-8)


def play(env, network, rng):
    """An episode in every arena, against hiders who act at random. Each array is (choices, seekers, ...)."""
    is_seeker = np.arange(env.num_envs) % (HIDERS + SEEKERS) >= HIDERS
    observations, _ = env.reset()
    history = []
    for _ in range(STEPS // REPEAT):
        seen = observations[is_seeker]
        chances, values, _ = network(seen)
        chosen = (np.log(chances + 1e-12) + rng.gumbel(size=chances.shape)).argmax(axis=1)
        actions, earned = rng.integers(env.single_action_space.n, size=env.num_envs), 0
        actions[is_seeker] = chosen
        for _ in range(REPEAT):
            observations, rewards, *_ = env.step(actions)
            earned += rewards[is_seeker]
        history.append((seen, chosen, chances[np.arange(len(chosen)), chosen], values, earned))
    return [np.array(column) for column in zip(*history, strict=True)]


def advantages_of(rewards, values):
    """Generalised advantage estimation. The time left is observed, so nothing is due after the end."""
    advantages, later, next_value = np.zeros_like(values), 0, 0
    for time in reversed(range(len(values))):
        surprise = rewards[time] + DISCOUNT * next_value - values[time]
        advantages[time] = later = surprise + DISCOUNT * TRACE_DECAY * later
        next_value = values[time]
    return advantages


def train(rounds=60, arenas=64, seed=0):
    """Yields, for each round, a seeker's mean return with the network as it then is, and at random."""
    rng, env = (
        np.random.default_rng(seed),
        hide_and_seek_v0.vector_env(arenas, None, HIDERS, SEEKERS, max_cycles=STEPS),
    )
    env.reset(seed=seed)
    shape = env.single_observation_space.shape[0], env.single_action_space.n
    network, untrained = Network(*shape, rng), Network(*shape, rng)  # to which all actions are alike
    at_random = np.mean([play(env, untrained, rng)[-1].sum(axis=0) for _ in range(1 + rounds // 20)])
    for _ in range(rounds):
        seen, chosen, chances, values, rewards = play(env, network, rng)
        advantages = advantages_of(
            rewards * (1 - DISCOUNT) / REPEAT, values
        )  # so that values are from -1 to 1
        scores = (advantages - advantages.mean()) / advantages.std()
        columns = [
            each.reshape(values.size, *each.shape[2:])
            for each in (seen, chosen, chances, scores, advantages + values)
        ]
        for _ in range(EPOCHS):
            for batch in np.array_split(rng.permutation(values.size), 1 + values.size // BATCH):
                network.improve(*(column[batch] for column in columns))
        yield rewards.sum(axis=0).mean(), at_random


def plot(returns):
    """A picture of (rounds, 2) returns: learned, and at random."""
    picture = Image.new("RGB", (1280, 720), "white")
    pen, font, (left, top, right, bottom) = (
        ImageDraw.Draw(picture),
        ImageFont.load_default(26),
        (120, 90, 1230, 620),
    )
    xs = np.linspace(left, right, len(returns))

    def y_of(value):
        return np.interp(value, (-STEPS, STEPS), (bottom, top))

    pen.text((left, 30), "A seeker's return in an episode, against hiders who act at random", "black", font)
    for value in range(-STEPS, STEPS + 1, STEPS // 2):
        pen.line([(left, y_of(value)), (right, y_of(value))], "gainsboro", 2)
        pen.text((left - 14, y_of(value)), str(value), "dimgray", font, "rm")
    for index in range(0, len(returns), max(len(returns) // 5, 1)):
        pen.text((xs[index], bottom + 14), str(index), "dimgray", font, "mt")
    pen.text(((left + right) / 2, bottom + 54), "rounds of learning", "dimgray", font, "mt")
    for name, color, values in zip(
        ("learning", "random play"), ("#0072b2", "#d55e00"), np.transpose(returns), strict=True
    ):
        pen.line(list(zip(xs, y_of(values), strict=True)), color, 5, "curve")
        pen.text((right, y_of(values[-1]) - 22), name, color, font, "rs")
    return picture.reduce(2)


if __name__ == "__main__":
    returns = []
    for learned, at_random in train():
        print(f"round {len(returns):3}: a return of {learned:6.1f}, against {at_random:.1f} at random")
        returns.append((learned, at_random))
    plot(returns).save("learning.png")
