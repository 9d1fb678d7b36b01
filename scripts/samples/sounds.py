"""Small synthesised sounds, as WAV."""

import io
import math
import random
import struct
import wave

RATE = 22050


def wav(samples):
    peak, file = max(map(abs, samples)), io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes(b"".join(struct.pack("<h", round(sample / peak * 24000)) for sample in samples))
    return file.getvalue()


def struck(seconds, modes):
    """Each mode is a pitch, a loudness and how fast it dies."""
    times = [n / RATE for n in range(int(seconds * RATE))]
    return [sum(loud * math.sin(math.tau * hertz * t) * math.exp(-fade * t) for hertz, loud, fade in modes) * (1 - t / seconds) for t in times]


def water():
    """Bubbles that wrap round the end, so that it loops."""
    chance, samples = random.Random(2), [0.0] * (3 * RATE)
    for _ in range(900):
        start, hertz, loud = chance.randrange(len(samples)), chance.uniform(450, 2400), chance.random() ** 3
        for n in range(900):
            t = n / RATE
            samples[(start + n) % len(samples)] += loud * math.sin(math.tau * hertz * t * (1 + 6 * t)) * math.exp(-140 * t)
    return samples


def spring():
    times = [n / RATE for n in range(int(0.4 * RATE))]
    return [math.sin(math.tau * (180 * t + 700 * t * t) + 2 * math.sin(math.tau * 28 * t)) * (1 - t / 0.4) ** 2 for t in times]


def all_sounds():
    return {
        "knock": wav(struck(0.25, [(170, 1, 28), (395, 0.7, 40), (720, 0.4, 65), (1310, 0.2, 110)])),
        "chime": wav(struck(1.2, [(784, 1, 3), (1568, 0.35, 5), (2163, 0.25, 7)])),
        "coin": wav(struck(0.07, [(1319, 1, 8), (2638, 0.2, 20)]) + struck(0.35, [(1760, 1, 9), (3520, 0.2, 20)])),
        "spring": wav(spring()),
        "water": wav(water()),
    }
