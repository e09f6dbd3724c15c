"""The methods by brute force, as short as their definitions."""

import math
import statistics
from collections import Counter
from fractions import Fraction
from functools import cache

from samples import AMINO_ACIDS, runs


def window_entropy(window, base):
    return -sum(n / len(window) * math.log(n / len(window), base) for n in Counter(window).values())


def entropy(letters, alphabet, window=12, cutoff=None, vote=0.25):
    windows = (letters[at : at + window] for at in range(len(letters) - window + 1))
    entropies = {
        at: window_entropy(text, len(alphabet))
        for at, text in enumerate(windows)
        if set(text) <= set(alphabet)
    }
    if cutoff is None:
        values = list(entropies.values()) or [0]
        cutoff = statistics.fmean(values) - statistics.pstdev(values)
    flags = []
    for at in range(len(letters)):
        votes = [
            entropies[s] < cutoff - 1e-9 for s in range(at - window + 1, at + 1) if s in entropies
        ]
        flags.append(sum(votes) > vote * len(votes))
    return runs(flags)


def dust(letters, window=64, level=20, linker=1):
    def score(start, end):
        counts = Counter(letters[at : at + 3] for at in range(start, end - 2))
        return Fraction(sum(n * (n - 1) // 2 for n in counts.values()), end - start - 3)

    @cache
    def best(start, end):
        inside = [best(start + 1, end), best(start, end - 1)] if end - start > 4 else []
        return max([score(start, end), *inside])

    flags = [False] * len(letters)
    for start in range(len(letters)):
        for end in range(start + 4, min(start + window, len(letters)) + 1):
            whole = set(letters[start:end]) <= set("ACGT")
            if whole and Fraction(level, 10) < score(start, end) == best(start, end):
                flags[start:end] = [True] * (end - start)
    for (_, end), (start, _) in zip(runs(flags), runs(flags)[1:], strict=False):
        if start - end < linker:
            flags[end:start] = [True] * (start - end)
    return runs(flags)


def seg(letters, window=12, locut=2.2, hicut=2.5, max_trim=50):
    def bits(start):
        standard = [x for x in letters[start : start + window] if x in AMINO_ACIDS]
        return window_entropy(standard, 2) - 1e-9 if len(standard) >= window - 2 else math.inf

    def ln_factorial(n):
        return round(math.lgamma(n + 1), 6)

    def score(bounds):
        text = letters[slice(*bounds)]
        counts = sorted((text.count(x) for x in AMINO_ACIDS), reverse=True)
        assignments, orderings = ln_factorial(20), ln_factorial(len(text))
        for sharing in Counter(counts).values() if counts[0] else ():
            assignments -= ln_factorial(sharing)
        for count in counts:
            orderings -= ln_factorial(count)
        return assignments + orderings - len(text) * math.log(20)

    def scan(floor, stop):
        at = floor
        while at <= stop - window:
            if bits(at) <= locut:
                low = high = at
                while low > floor and bits(low - 1) <= hicut:
                    low -= 1
                while high < stop - window and bits(high + 1) <= hicut:
                    high += 1
                n = high + window - low
                sizes = range(n, max(1, n - max_trim), -1)
                parts = [(s, s + size) for size in sizes for s in range(low, low + n - size + 1)]
                left, end = min(parts, key=score)
                if at + window - 1 < left:
                    yield from list(scan(low, left))[-1:]
                yield left, end
                at = min(high, end - 1)
                floor = at + 1
            at += 1

    found = list(scan(0, len(letters)))
    return runs(any(start <= at < end for start, end in found) for at in range(len(letters)))


def tantan_dna(letters, start=0.005, end=0.05, periods=100, decay=0.9):
    """Each letter's repeat probability, by the textbook forward and backward passes."""
    weights = [decay**d / sum(decay**k for k in range(periods)) for d in range(periods)]

    def ratios(at):
        earlier = [letters[at - d] if d <= at else None for d in range(1, periods + 1)]
        return [0 if x is None else 3 if x == letters[at] in "ACGTU" else 1 / 3 for x in earlier]

    forward, background, repeats = [], 1, [0] * periods
    for at in range(len(letters)):
        states = zip(ratios(at), weights, repeats, strict=True)
        grown = [e * (start * w * background + (1 - end) * g) for e, w, g in states]
        background, repeats = (1 - start) * background + end * sum(repeats), grown
        forward.append(background)
    total = (1 - start) * background + end * sum(repeats)
    result, background, repeats = [], 1 - start, [end] * periods
    for at in reversed(range(len(letters))):
        result.append(1 - forward[at] * background / total)
        emitted = [e * h for e, h in zip(ratios(at), repeats, strict=True)]
        repeats = [end * background + (1 - end) * t for t in emitted]
        entered = sum(w * t for w, t in zip(weights, emitted, strict=True))
        background = (1 - start) * background + start * entered
    return result[::-1]


def tantan_gapped(letters, periods, gap_open, gap_extend, start=0.005, end=0.05, decay=0.9):
    """The same with gaps, from the whole matrix. States are 0, (R)epeat and (I)nsertion."""
    g = 3.0**-gap_extend
    o = g * 3.0**-gap_open / (1 - g)
    each = range(1, periods + 1)
    moves = {(0, 0): 1 - start}
    for d in each:
        moves[0, ("R", d)] = start * decay**d / sum(decay**k for k in each)
        moves[("R", d), 0] = end
        moves[("R", d), ("R", d)] = 1 - end - o * ((d > 1) + (d < periods))
        for to in range(1, d):
            moves[("R", d), ("R", to)] = o * g ** (d - to - 1) * (1 - g if to > 1 else 1)
        moves[("I", d), ("R", d)] = 1 - g if d < periods else 1
        if d < periods:
            moves[("R", d), ("I", d + 1)], moves[("I", d), ("I", d + 1)] = o, g

    def ratio(at, state):
        if not state or state[0] == "I":
            return 1
        return 0 if state[1] > at else 3 if letters[at] == letters[at - state[1]] else 1 / 3

    forward, backward = [Counter({0: 1})], [Counter({a: p for (a, b), p in moves.items() if not b})]
    for at in range(len(letters)):
        forward.append(Counter())
        backward.insert(0, Counter())
        for (a, b), p in moves.items():
            forward[-1][b] += forward[-2][a] * p * ratio(at, b)
            backward[0][a] += backward[1][b] * p * ratio(len(letters) - 1 - at, b)
    return [
        1 - f[0] * b[0] / backward[0][0] for f, b in zip(forward[1:], backward[1:], strict=True)
    ]


def longdust_score(letters, k=7, threshold=0.6):
    """Of the run of all the k-mers, with no GC share. The search itself is a heuristic."""
    counts = Counter(letters[at : at + k] for at in range(len(letters) - k + 1))
    mean = counts.total() / 4**k
    chance = sum(math.lgamma(n + 1) * mean**n / math.factorial(n) for n in range(40))
    found = sum(math.lgamma(count + 1) for count in counts.values())
    return found - threshold * counts.total() - 4**k * chance * math.exp(-mean)


def canonical_unit(unit):
    other = unit[::-1].translate(str.maketrans("ACGT", "TGCA"))
    return min(x[at:] + x[:at] for x in (unit, other) for at in range(len(unit)))
